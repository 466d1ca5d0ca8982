//! The audit's support against people's verdicts, which nothing is ever tuned on.

use std::collections::HashMap;
use std::fs;

use serde_json::Value;

use crate::tools::{Result, Targets, burn_re, number, output, shared, train};

/// The chance that a right row has more support than a wrong one. A tie counts half.
fn roc_area(right: &[f64], wrong: &[f64]) -> f64 {
    let wins = right.iter().flat_map(|a| wrong.iter().map(move |b| f64::from(a > b) + f64::from(a == b) / 2.0));
    wins.sum::<f64>() / (right.len() * wrong.len()) as f64
}

pub fn support(targets: &mut Targets) -> Result {
    let Some(nyt) = shared("data/nyt10-mini") else { return Ok(()) };
    let (run, mut supports) = (tempfile::tempdir()?, HashMap::new());
    train(&nyt, run.path(), "", None)?;
    for row in output(burn_re()?.arg("audit").arg(run.path()).arg(nyt.join("test.txt")))?.lines() {
        let row: Value = serde_json::from_str(row)?;
        supports.insert(row["line"].to_string(), number(&row, "support")?);
    }
    let (mut right, mut wrong) = (Vec::new(), Vec::new());
    for verdict in fs::read_to_string(nyt.join("test_verdicts.tsv"))?.lines().skip(1) {
        let (line, expresses) = verdict.split_once('\t').ok_or("a verdict has two columns")?;
        let support = *supports.get(line).ok_or("a judged line was not audited")?;
        if expresses == "yes" { &mut right } else { &mut wrong }.push(support);
    }
    targets.at_least("nyt10-mini, ROC area of support", roc_area(&right, &wrong), 0.83);
    Ok(())
}
