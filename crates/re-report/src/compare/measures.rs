//! The figures that a comparison takes from each run.

use re_train::{Evaluation, EvaluationOptions, NaErrors, PrecisionAt, Report};

pub(super) const USUAL: [&str; 6] = ["valid_auc", "auc", "max_f1", "p@mean", "train_s", "peak_mb"];

type Read = Box<dyn Fn(&Report) -> Option<f64>>;
type Ranked = fn(&Evaluation) -> &PrecisionAt;

pub(super) struct Measure {
    pub name: String,
    /// For people.
    pub decimals: usize,
    pub read: Read,
}

fn of_run(name: &str, decimals: usize, read: fn(&Report) -> Option<f64>) -> Measure {
    Measure { name: name.into(), decimals, read: Box::new(read) }
}

fn of_test(name: impl Into<String>, decimals: usize, read: impl Fn(&Evaluation) -> Option<f64> + 'static) -> Measure {
    Measure { name: name.into(), decimals, read: Box::new(move |report| read(report.test.as_ref()?)) }
}

/// Every measure, in the order of a table that has them all.
pub(super) fn all() -> Vec<Measure> {
    let sizes = EvaluationOptions::default().top;
    let mut all = vec![
        of_run("valid_auc", 3, |run| run.valid_auc),
        of_test("auc", 3, |test| Some(test.auc)),
        of_test("average_precision", 3, |test| Some(test.average_precision)),
        of_test("max_f1", 3, |test| Some(test.max_f1)),
        of_test("f1", 3, |test| Some(test.f1)),
        of_test("macro_f1", 3, |test| Some(test.macro_f1)),
        of_test("sentence_macro_f1", 3, |test| Some(test.classification.as_ref()?.macro_f1)),
        of_run("train_s", 1, |run| Some(run.train_s)),
        of_run("epoch_s", 2, |run| Some(run.train_s / run.epochs as f64)),
        of_run("peak_mb", 0, |run| Some(run.peak_mb? as f64)),
        of_run("best_epoch", 1, |run| Some(run.best_epoch as f64)),
        of_run("label_changes", 0, |run| Some(run.label_changes as f64)),
        of_run("true_share", 3, |run| run.history.last()?.true_share),
    ];
    let rankings: [(&str, &str, Ranked); 4] = [
        ("", "p@mean", |test| &test.precision_at),
        ("one_", "one_mean", |test| &test.one_two_all[0]),
        ("two_", "two_mean", |test| &test.one_two_all[1]),
        ("all_", "all_mean", |test| &test.one_two_all[2]),
    ];
    for (prefix, mean, ranking) in rankings {
        let at =
            |&size: &usize| of_test(format!("{prefix}p@{size}"), 3, move |test| ranking(test).top.get(&size).copied());
        all.extend(sizes.iter().map(at));
        all.push(of_test(mean, 3, move |test| ranking(test).mean));
    }
    for recall in ["0.1", "0.2", "0.3", "0.4"] {
        all.push(of_test(format!("p@r{recall}"), 3, move |test| test.precision_at_recall.get(recall).copied()));
    }
    for size in sizes {
        let errors = |name: &str, count: fn(&NaErrors) -> usize| {
            of_test(format!("{name}@{size}"), 1, move |test| {
                test.errors.iter().find(|errors| errors.top == size).map(|errors| count(errors) as f64)
            })
        };
        all.extend([errors("fp", |errors| errors.false_positives), errors("fn", |errors| errors.false_negatives)]);
    }
    all
}
