//! The best score and the best few sentences of each fact, whatever the order in which they come.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use rayon::prelude::*;

use super::ExtractedFact;
use super::sighting::hash_of;

#[derive(Default)]
pub(super) struct FactPool {
    facts: Vec<ExtractedFact>,
    places: HashMap<u128, usize>,
}

impl FactPool {
    /// Adds a fact that has evidence, and gives what the pool now has of it.
    pub fn add(&mut self, mut fact: ExtractedFact) -> &ExtractedFact {
        let held = match self.places.entry(hash_of(fact.key())) {
            Entry::Occupied(place) => &mut self.facts[*place.get()],
            Entry::Vacant(place) => {
                place.insert(self.facts.len());
                return self.facts.push_mut(fact);
            }
        };
        // A tagger may spell one entity in several ways; the best sentence names it.
        if fact.evidence[0].rank(&held.evidence[0]).is_lt() {
            (held.head, held.tail) = (fact.head, fact.tail);
        }
        held.score = held.score.max(fact.score);
        for citation in fact.evidence.drain(..) {
            match held.evidence.iter().position(|other| other.fingerprint == citation.fingerprint) {
                Some(copy) if held.evidence[copy].rank(&citation).is_le() => continue,
                Some(copy) => drop(held.evidence.remove(copy)),
                None => {}
            }
            let place = held.evidence.partition_point(|other| other.rank(&citation).is_le());
            if place < held.run.evidence {
                held.evidence.truncate(held.run.evidence - 1);
                held.evidence.insert(place, citation);
            }
        }
        held
    }

    /// The facts, the best first.
    pub fn ranked(mut self) -> Vec<ExtractedFact> {
        self.facts.par_sort_unstable_by(ExtractedFact::rank);
        self.facts
    }
}
