//! The first pass: reading the text, and counting what it has.

use super::sampling::{Draws, Lowest, Split};
use super::spool::{Page, Spool};
use crate::text::{Documents, ScanCounts, Scanner, Sentence, Source, Spot, ordered_pairs};
use crate::{Error, KnowledgeBase, Result};

/// What the text has of one fact.
#[derive(Clone, Copy, Default)]
pub(super) struct FactCounts {
    pub sentences: u32,
    pub is_in_training: bool,
}

/// What the text has of one name.
#[derive(Clone, Copy, Default)]
pub(super) struct NameCounts {
    pub matches: u32,
    /// Those in a sentence that also has an entity related to the name's own.
    pub related_matches: u32,
}

pub(super) struct Survey {
    pub text: ScanCounts,
    pub facts: Vec<FactCounts>,
    pub names: Vec<NameCounts>,
    pub unlisted_spans: u64,
    /// Unrelated training pairs are kept up to this draw.
    pub highest_kept_draw: Option<u64>,
}

/// What one block of text adds to the survey.
#[derive(Default)]
struct Findings {
    pages: Vec<Page>,
    related: Vec<(std::ops::Range<usize>, Split)>,
    unrelated_draws: Vec<u64>,
    names: Vec<(u32, bool)>,
    unlisted_spans: u64,
    // Kept between sentences for their memory.
    spots: Vec<Spot>,
    pairs: Vec<[usize; 2]>,
    related_entities: Vec<u32>,
}

impl Findings {
    fn add(&mut self, sentence: &Sentence, kb: &KnowledgeBase, draws: &Draws) {
        self.spots.clear();
        self.spots.extend(sentence.spots.iter().filter(|spot| (spot.entity as usize) < kb.entities().len()).cloned());
        self.unlisted_spans += (sentence.spots.len() - self.spots.len()) as u64;
        ordered_pairs(&self.spots, &mut self.pairs);
        self.related_entities.clear();
        for pair in &self.pairs {
            let [head, tail] = pair.map(|spot| self.spots[spot].entity);
            let (facts, split) = (kb.facts_between(head, tail), draws.split(head, tail));
            if !facts.is_empty() {
                self.related.push((facts, split));
                self.related_entities.extend([head, tail]);
            } else if split == Split::Train {
                self.unrelated_draws.push(draws.draw(head, tail));
            }
        }
        for spot in &self.spots {
            if let Source::Name(name) = spot.source {
                self.names.push((name, self.related_entities.contains(&spot.entity)));
            }
        }
        if !self.pairs.is_empty() {
            match self.pages.last_mut().filter(|page| !page.is_full()) {
                Some(page) => page,
                None => self.pages.push_mut(Page::default()),
            }
            .push(sentence.text, &self.spots, self.pairs.len());
        }
    }
}

impl Survey {
    pub fn of(
        kb: &KnowledgeBase,
        scanner: &Scanner,
        documents: &Documents,
        draws: &Draws,
        spool: &mut Spool,
        mut progress: impl FnMut(u64) + Send,
    ) -> Result<Self> {
        let share = draws.options.na_share;
        // Infinite for a share of 1, which the cast turns into "all".
        let unrelated_for = |related: usize| (related.max(1) as f64 * share / (1.0 - share) + 1e-6) as usize;
        let mut lowest = Lowest::new(unrelated_for(kb.fact_count()));
        let mut facts = vec![FactCounts::default(); kb.fact_count()];
        let mut names = vec![NameCounts::default(); scanner.names().len()];
        let (mut training_pairs, mut unlisted_spans) = (0, 0);
        let gather = |findings: &mut Findings, sentence: &Sentence| findings.add(sentence, kb, draws);
        let text = scanner.run(documents, gather, |findings, so_far| {
            for (of_pair, split) in findings.related {
                training_pairs += usize::from(split == Split::Train && facts[of_pair.start].sentences == 0);
                for fact in &mut facts[of_pair] {
                    *fact = FactCounts {
                        sentences: fact.sentences.saturating_add(1),
                        is_in_training: split == Split::Train,
                    };
                }
            }
            for (name, is_related) in findings.names {
                let NameCounts { matches, related_matches } = &mut names[name as usize];
                (*matches, *related_matches) =
                    (matches.saturating_add(1), related_matches.saturating_add(is_related.into()));
            }
            unlisted_spans += findings.unlisted_spans;
            lowest.extend(findings.unrelated_draws);
            progress(so_far.bytes);
            findings.pages.iter().try_for_each(|page| spool.push(page))
        })?;
        if facts.iter().all(|fact| fact.sentences == 0) {
            return Err(nothing_found(&text));
        }
        let highest_kept_draw = lowest.highest_of(unrelated_for(training_pairs));
        Ok(Self { text, facts, names, unlisted_spans, highest_kept_draw })
    }
}

fn nothing_found(text: &ScanCounts) -> Error {
    let problem = format!(
        "no sentence has both entities of a fact (sentences: {}, names found: {}); check that the knowledge base's \
         columns are head, relation, tail and that it spells names as the text does, or try --ignore-case or --aliases",
        text.sentences, text.matches
    );
    Error::Value([problem].into_iter().chain(text.warnings()).collect::<Vec<_>>().join("\n"))
}
