//! The curve's figures against scikit-learn's (see `make_golden.py`), and calibration.

use rand::RngExt;
use rayon::prelude::*;
use re_encoders::Noise;
use re_train::{Calibration, Ranking};
use serde::Deserialize;

#[derive(Deserialize)]
struct Case {
    scores: Vec<f32>,
    hits: Vec<u8>,
    auc: f64,
    average_precision: f64,
    max_f1: f64,
}

#[test]
fn rankings_equal_scikit_learn() {
    for case in serde_json::from_str::<Vec<Case>>(include_str!("fixtures/rankings.json")).unwrap() {
        let hits: Vec<f32> =
            case.scores.iter().zip(&case.hits).filter(|(_, hit)| **hit == 1).map(|(score, _)| *score).collect();
        let ranking = Ranking::new(case.scores.par_chunks(7), hits.clone(), hits.len());
        let found = [ranking.auc, ranking.average_precision, ranking.best().unwrap().f1()];
        for (found, expected) in found.into_iter().zip([case.auc, case.average_precision, case.max_f1]) {
            assert!((found - expected).abs() < 1e-12, "{found}, expected {expected}");
        }
    }
}

#[test]
fn a_fact_that_is_no_candidate_caps_recall() {
    let ranking = Ranking::new([0.9, 0.8, 0.7, 0.6].par_chunks(1), vec![0.9, 0.7], 4);
    assert_eq!([0.25, 0.5, 0.75].map(|recall| ranking.precision_at_recall(recall)), [Some(1.0), Some(2.0 / 3.0), None]);
    assert!((ranking.auc - 0.25 * (0.5 + 2.0 / 3.0) / 2.0).abs() < 1e-12);
}

#[test]
fn calibration_recovers_a_known_distortion() {
    let (truth, mut noise) = (Calibration { slope: 0.5, shift: -1.0 }, Noise::seeded(0));
    let scores: Vec<f32> =
        noise.normal_values(40_000, 5.0).into_iter().map(|log_odds| 1.0 / (1.0 + (3.0 - log_odds).exp())).collect();
    let hits = scores.iter().copied().filter(|&score| noise.rng().random::<f32>() < truth.apply(score));
    let fit = Calibration::fit(scores.iter().copied(), hits);
    assert!((fit.slope - 0.5).abs() < 0.03 && (fit.shift + 1.0).abs() < 0.06, "{fit:?}");
    let least = fit.least_score(0.4);
    assert!(fit.apply(least) >= 0.4 && fit.apply(least.next_down()) < 0.4);
}

#[test]
fn epochs_are_chosen_on_an_area_that_prefers_a_lone_fact_ranked_first() {
    let [first, second] = [0.9, 0.8].map(|hit| Ranking::new([0.9, 0.8, 0.7].par_chunks(1), vec![hit], 1));
    assert_eq!([first.auc, second.auc], [0.0, 0.25]);
    assert_eq!([first.whole_area, second.whole_area], [1.0, 0.25]);
}
