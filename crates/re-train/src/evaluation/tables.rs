//! The measures that are counts rather than curves.

use std::collections::BTreeMap;

use rayon::prelude::*;
use re_data::Lexicon;
use serde::{Deserialize, Serialize};

use super::ranking::f1;
use super::{Ranking, Scored};

/// The share of facts among the N best candidates.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct PrecisionAt {
    /// By N. An N above the number of candidates is absent.
    pub top: BTreeMap<usize, f64>,
    /// Their mean.
    pub mean: Option<f64>,
}

/// The mistakes among the best candidates, told apart by NA.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct NaErrors {
    /// N.
    pub top: usize,
    /// Of the N best candidates, those whose pair is NA.
    pub false_positives: usize,
    /// Of the same, those whose pair has other relations only.
    pub wrong_relations: usize,
    /// Of the N pairs that score highest for NA, those that have a fact.
    pub false_negatives: usize,
}

/// One relation's scores. All but the average precision are at the model's threshold.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct RelationScores {
    /// Its name.
    pub relation: String,
    /// The pairs that have it.
    pub facts: usize,
    /// The pairs that the model lists for it.
    pub listed: usize,
    /// The pairs that are both.
    pub correct: usize,
    /// `correct / listed`
    pub precision: f64,
    /// `correct / facts`
    pub recall: f64,
    /// Their harmonic mean.
    pub f1: f64,
    /// That of its own ranking of the pairs.
    pub average_precision: f64,
}

/// The scores of each sentence's most probable label.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Classification {
    /// The share that is right, NA included.
    pub accuracy: f64,
    /// F1 over all the relations, without NA.
    pub micro_f1: f64,
    /// The mean F1 of the relations. As in SemEval, `R(e1,e2)` and `R(e2,e1)` are one, and the direction must be right.
    pub macro_f1: f64,
}

pub(super) fn share(part: usize, whole: usize) -> f64 {
    part as f64 / whole.max(1) as f64
}

pub(super) fn among_top(scored: &Scored, sizes: &[usize]) -> (PrecisionAt, Vec<NaErrors>) {
    let most = sizes.iter().copied().max().unwrap_or(0);
    let (best, surest_na) = (scored.top(most, 1..scored.labels), scored.top(most, 0..1));
    let (mut precisions, mut errors) = (BTreeMap::new(), Vec::new());
    for &top in sizes.iter().filter(|size| (1..=best.len()).contains(size)) {
        let hits = best[..top].iter().filter(|(pair, label)| scored.facts[*pair].contains(label)).count();
        let false_positives = best[..top].iter().filter(|(pair, _)| scored.facts[*pair].is_empty()).count();
        let false_negatives = surest_na.iter().take(top).filter(|(pair, _)| !scored.facts[*pair].is_empty()).count();
        precisions.insert(top, share(hits, top));
        errors.push(NaErrors { top, false_positives, wrong_relations: top - hits - false_positives, false_negatives });
    }
    let mean = (!precisions.is_empty()).then(|| precisions.values().sum::<f64>() / precisions.len() as f64);
    (PrecisionAt { top: precisions, mean }, errors)
}

/// A row for each relation that has a fact or is listed, the commonest first.
pub(super) fn by_relation(scored: &Scored, names: &Lexicon, threshold: f32) -> Vec<RelationScores> {
    let (mut facts, mut listed, mut hits) = (vec![0; names.len()], vec![0; names.len()], vec![Vec::new(); names.len()]);
    scored.facts.values().iter().for_each(|&label| facts[label as usize] += 1);
    scored.rows().for_each(|row| {
        listed.iter_mut().zip(row).for_each(|(count, &score)| *count += usize::from(score >= threshold))
    });
    scored.hits().for_each(|(label, score)| hits[label].push(score));
    let row = |(label, hits): (usize, Vec<f32>)| {
        let (facts, listed, correct) =
            (facts[label], listed[label], hits.iter().filter(|&&score| score >= threshold).count());
        let (precision, recall) = (share(correct, listed), share(correct, facts));
        // A relation that the model does not know has no column, and no hit that would make the ranking read one.
        let column = scored.scores.par_chunks_exact(scored.labels).map(|row| &row[label..=label]);
        let average_precision = Ranking::new(column, hits, facts).average_precision;
        RelationScores {
            relation: names.word(label as u32).into(),
            facts,
            listed,
            correct,
            precision,
            recall,
            f1: f1(precision, recall),
            average_precision,
        }
    };
    let mut rows: Vec<_> =
        hits.into_iter().enumerate().skip(1).map(row).filter(|row| row.facts + row.listed > 0).collect();
    rows.sort_by_key(|row| std::cmp::Reverse(row.facts));
    rows
}

impl Classification {
    pub(super) fn new(scored: &Scored, names: &Lexicon) -> Self {
        let class = |label: u32| names.word(label).trim_end_matches("(e1,e2)").trim_end_matches("(e2,e1)");
        // For each class: facts, predictions, and right predictions.
        let (mut counts, mut right) = (BTreeMap::<&str, [usize; 3]>::new(), 0);
        for (row, facts) in scored.rows().zip(scored.facts.iter()) {
            let predicted = re_ops::host::best(0..row.len(), |label| row[label]).unwrap_or(0) as u32;
            facts.iter().for_each(|&label| counts.entry(class(label)).or_default()[0] += 1);
            right += usize::from(facts.contains(&predicted) || (facts.is_empty() && predicted == 0));
            if predicted != 0 {
                let counts = counts.entry(class(predicted)).or_default();
                (counts[1], counts[2]) = (counts[1] + 1, counts[2] + usize::from(facts.contains(&predicted)));
            }
        }
        let f1_of = |[facts, predicted, right]: [usize; 3]| f1(share(right, predicted), share(right, facts));
        let present: Vec<f64> = counts.values().filter(|counts| counts[0] > 0).copied().map(f1_of).collect();
        Self {
            accuracy: share(right, scored.facts.len()),
            micro_f1: f1_of(std::array::from_fn(|at| counts.values().map(|counts| counts[at]).sum())),
            macro_f1: present.iter().sum::<f64>() / present.len() as f64,
        }
    }
}
