//! `burn-re audit`

use serde_json::{Value, json};

use crate::harness::{QUICK, Sandbox};

/// Every twentieth row has the wrong label.
fn noisy_corpus() -> String {
    let row = |at: usize| {
        let (head, tail, is_born) = (format!("P{at}"), format!("T{at}"), at.is_multiple_of(3));
        let text = format!("{head} {} {tail} .", if is_born { "was born in" } else { "once flew over" });
        let relation = if is_born != at.is_multiple_of(20) { "born_in" } else { "Other" };
        format!("{}\n", json!({"text": text, "h": {"name": head}, "t": {"name": tail}, "relation": relation}))
    };
    (1..=300).map(row).collect()
}

fn count(rows: &[Value], key: &str, value: impl Into<Value>) -> usize {
    let value = value.into();
    rows.iter().filter(|row| row[key] == value).count()
}

#[test]
fn wrong_labels_and_missing_facts_are_found_out_of_fold_and_cleaned() {
    let sandbox = Sandbox::new();
    sandbox.write("train.jsonl", noisy_corpus());
    sandbox.ok("train train.jsonl --out run --vectors random --epochs 12 --batch-bags 8");
    let audit = "audit run train.jsonl --folds 2 --overwrite --min-support 1";
    let rows = sandbox.json_lines(&format!("{audit} --clean clean.jsonl --missing missing.jsonl"));
    assert!(rows.iter().map(|row| row["line"].as_u64().unwrap()).eq(1..=300));
    // Training held a tenth of the pairs out.
    assert_eq!([count(&rows, "scored_by", "fold"), count(&rows, "scored_by", "model")], [270, 30]);
    for (row, line) in rows.iter().zip(1_usize..) {
        assert!(!row["missing_fact"].as_bool().unwrap() || line.is_multiple_of(60), "{row}");
        assert!(line.is_multiple_of(3) || row["suggested"] == "NA", "{row}");
    }
    for label in ["born_in", "NA"] {
        let supports = |is_wrong: bool| {
            let chosen = move |row: &&Value| row["line"].as_u64().unwrap().is_multiple_of(20) == is_wrong;
            rows.iter().filter(|row| row["label"] == label).filter(chosen).map(|row| row["support"].as_f64().unwrap())
        };
        let mean = |is_wrong| supports(is_wrong).sum::<f64>() / supports(is_wrong).count() as f64;
        assert!(mean(true) < mean(false), "{label}: {} {}", mean(true), mean(false));
    }
    let missing = count(&rows, "missing_fact", true);
    let lines = |name| String::from_utf8(sandbox.read(name)).unwrap().lines().count();
    assert!(missing > 0 && lines("missing.jsonl") == missing);
    let dropped = rows.iter().filter(|row| row["suggested"] != row["label"]).count();
    assert!(dropped >= 10 + missing && lines("clean.jsonl") == 300 - dropped);

    sandbox.ok(&format!("{audit} --clean clean.jsonl --relabel"));
    let relabelled = sandbox.json_lines("audit run clean.jsonl --folds 0");
    let changed = rows.iter().zip(&relabelled).filter(|(old, new)| old["label"] != new["label"]).count();
    assert_eq!((relabelled.len(), changed, count(&relabelled, "scored_by", "trained-model")), (300, dropped, 270));

    sandbox.fails(&format!("{audit} --clean ./train.jsonl"), 1, &["never replaced"]);
    sandbox.fails("audit run train.jsonl --clean clean.jsonl", 1, &["exists"]);
    sandbox.fails("audit run - --clean other.jsonl", 1, &["pipe"]);
    sandbox.fails("audit run train.jsonl --folds 1", 2, &["--folds"]);
    assert!(sandbox.read("train.jsonl") == noisy_corpus().as_bytes());
}

#[test]
fn held_out_rows_need_no_training_and_an_unknown_label_has_no_support() {
    let sandbox = Sandbox::new();
    sandbox.ok(&format!("train SAMPLE/corpus --out run {QUICK}"));
    let rows = sandbox.json_lines("audit run SAMPLE/corpus/test.jsonl");
    assert_eq!((count(&rows, "scored_by", "model"), count(&rows, "unknown_label", false)), (492, 492));
    assert!(rows.iter().all(|row| (0.0..=1.0).contains(&row["support"].as_f64().unwrap())));

    sandbox.write("other.txt", "\na\tb\tAna\tOsk\tsings_in\tAna sings in Osk . ###END###\n");
    let rows = sandbox.json_lines("audit run other.txt --clean clean.jsonl");
    assert_eq!(json!([rows[0]["line"], rows[0]["support"], rows[0]["unknown_label"]]), json!([2, 0.0, true]));
    assert!(String::from_utf8(sandbox.read("clean.jsonl")).unwrap().contains("sings_in"));

    // A few training rows are too few to train on.
    let train = std::fs::read_to_string(crate::harness::sample().join("corpus/train.jsonl")).unwrap();
    sandbox.write("few.jsonl", String::from_iter(train.split_inclusive('\n').take(5)));
    sandbox.fails("audit run few.jsonl", 0, &["flatters", "whole training file"]);
}
