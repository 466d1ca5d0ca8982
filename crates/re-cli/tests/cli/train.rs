//! `train`, `eval` and `predict`.

use std::io::Read;
use std::process::Stdio;

use serde_json::Value;

use crate::harness::{QUICK, SMALL, Sandbox, sample};

fn rows(split: &str) -> Vec<Value> {
    let text = std::fs::read_to_string(sample().join(format!("corpus/{split}.jsonl"))).unwrap();
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn lines(rows: &[Value]) -> String {
    rows.iter().map(|row| format!("{row}\n")).collect()
}

#[test]
fn a_trained_model_learns_and_its_file_gives_the_same_scores() {
    let sandbox = Sandbox::new();
    let report = sandbox.json("train SAMPLE/corpus --out run --vectors random");
    for key in
        ["vocabulary", "load_s", "train_s", "train_sentences_per_s", "score_sentences_per_s", "valid_auc", "max_f1"]
    {
        assert!(report[key].as_f64().unwrap() > 0.0, "{key}");
    }
    // A random ranking has 0.06.
    assert!(report["auc"].as_f64().unwrap() > 0.4, "{}", report["auc"]);
    assert_eq!(
        report["epochs"].as_u64().unwrap(),
        report["best_epoch"].as_u64().unwrap() + report["settings"]["patience"].as_u64().unwrap()
    );

    let test = sandbox.json("eval run/model.safetensors SAMPLE/corpus/test.jsonl");
    assert_eq!(
        [&test["auc"], &test["max_f1"], &test["backend"]],
        [&report["auc"], &report["max_f1"], &report["backend"]]
    );
    let valid = sandbox.json("eval run SAMPLE/corpus/valid.jsonl");
    assert_eq!(valid["auc"], report["valid_auc"]);
    assert_eq!([&valid["max_f1_threshold"], &valid["f1"]], [&report["threshold"], &valid["max_f1"]]);
}

#[test]
fn a_seed_gives_one_file_and_a_run_is_not_overwritten_unasked() {
    let sandbox = Sandbox::new();
    let train = |out: &str, more: &str| {
        sandbox.ok(&format!("train SAMPLE/corpus --out {out} --preset paper --epochs 2 {more}"));
        sandbox.read(&format!("{out}/model.safetensors"))
    };
    let first = train("a", "");
    assert!(first == train("b", ""));
    sandbox.fails("train SAMPLE/corpus --out a --preset paper", 1, &["--overwrite", "--resume"]);
    assert!(first == sandbox.read("a/model.safetensors"));
    assert!(first != train("a", "--overwrite --seed 1"));
}

#[test]
fn predict_ranks_facts_with_evidence_and_reads_no_label() {
    let sandbox = Sandbox::new();
    let threshold =
        sandbox.json("train SAMPLE/corpus --out run --vectors random --epochs 6")["threshold"].as_f64().unwrap();
    let mut test = rows("test");
    let facts = sandbox.json_lines("predict run SAMPLE/corpus/test.jsonl");
    let scores: Vec<f64> = facts.iter().map(|fact| fact["score"].as_f64().unwrap()).collect();
    assert!(scores.is_sorted_by(|a, b| a >= b) && scores[scores.len() - 1] >= threshold);
    let all = sandbox.json_lines("predict run SAMPLE/corpus/test.jsonl --threshold 0");
    assert!(all[..facts.len()] == facts && all[facts.len()]["score"].as_f64().unwrap() < threshold);

    for evidence in facts.iter().map(|fact| &fact["evidence"][0]) {
        let row = &test[evidence["line"].as_u64().unwrap() as usize - 1];
        assert_eq!([&evidence["sentence"], &evidence["head"]], [&row["text"], &row["h"]["pos"]]);
        let word = &evidence["significant_words"][0];
        let [start, end] = [0, 1].map(|at| word["span"][at].as_u64().unwrap() as usize);
        assert_eq!(word["word"], row["text"].as_str().unwrap().chars().take(end).skip(start).collect::<String>());
    }

    test.iter_mut().for_each(|row| drop(row.as_object_mut().unwrap().remove("relation")));
    sandbox.write("bare.jsonl", lines(&test));
    assert_eq!(sandbox.json_lines("predict run bare.jsonl"), facts);
}

#[test]
fn a_bad_row_stops_the_run_unless_it_is_skipped_and_counted() {
    let sandbox = Sandbox::new();
    let train = rows("train");
    sandbox.write(
        "corpus/train.jsonl",
        format!("{}{{\"text\": \"no entities\"}}\n{}", lines(&train[..6]), lines(&train[6..])),
    );
    sandbox.fails(&format!("train corpus --out run {QUICK}"), 1, &["train.jsonl, line 7", "--skip-invalid"]);
    assert_eq!(sandbox.json(&format!("train corpus --out run {QUICK} --skip-invalid"))["skipped_rows"], 1);
}

#[test]
fn a_test_label_that_training_never_saw_is_a_missed_fact() {
    let sandbox = Sandbox::new();
    let before = sandbox.json(&format!("train SAMPLE/corpus --out run {QUICK}"))["test"].clone();
    let mut test = rows("test");
    test.push(test[0].clone());
    test.last_mut().unwrap()["relation"] = "never_seen".into();
    sandbox.write("test.jsonl", lines(&test));
    let (after, facts) = (sandbox.json("eval run test.jsonl"), before["facts"].as_f64().unwrap());
    assert_eq!(after["unknown_facts"], 1);
    assert!((after["auc"].as_f64().unwrap() - before["auc"].as_f64().unwrap() * facts / (facts + 1.0)).abs() < 1e-9);
}

#[test]
fn held_out_pairs_are_left_out_of_training_unless_kept() {
    let sandbox = Sandbox::new();
    let test = rows("test");
    sandbox.write("corpus/train.jsonl", lines(&rows("train")) + &lines(&test[..1]));
    sandbox.write("corpus/test.jsonl", lines(&test));
    assert_eq!(sandbox.json(&format!("train corpus --out a {QUICK}"))["overlapping_pairs"], 1);
    assert_eq!(sandbox.json(&format!("train corpus --out b {QUICK} --keep-overlap"))["overlapping_pairs"], 0);
}

#[test]
fn wrong_settings_are_named() {
    let sandbox = Sandbox::new();
    sandbox.write("good.toml", "\u{feff}Encoder = \"PCNN\"\r\n\r\nbatch-bags = 20\r\nhidden = 8\r\n");
    let settings =
        &sandbox.json(&format!("train SAMPLE/corpus --out run {QUICK} --config good.toml --batch-bags 30"))["settings"];
    assert_eq!((settings["encoder"].as_str(), settings["batch_bags"].as_u64()), (Some("pcnn"), Some(30)));
    sandbox.write("bad.toml", "eta = 0.1\nbeta = = 2\n");
    for (flags, words) in [
        ("--config bad.toml", &["bad.toml", "line 2"][..]),
        ("--set etta=1", &["etta", "eta"]),
        ("--set dropout=1", &["dropout"]),
        ("--set link=tanh", &["link", "softmax"]),
        ("--epochs 0", &["epochs"]),
        ("--encoder features --transfer", &["features"]),
    ] {
        sandbox.fails(&format!("train SAMPLE/corpus --out other {flags}"), 2, words);
    }
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let sandbox = Sandbox::new();
    sandbox.ok(&format!("train SAMPLE/corpus --out run {QUICK}"));
    let mut command = sandbox.command("predict run SAMPLE/corpus/train.jsonl --threshold 0");
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdout.take().unwrap().read_exact(&mut [0; 10]).unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), &output.stderr[..]), (Some(0), &b""[..]));
}

#[test]
fn the_top_facts_are_the_first_of_all_facts() {
    let sandbox = Sandbox::with_small_corpus();
    sandbox.ok(&format!("{SMALL} --epochs 1 --out run"));
    let predict = "predict run SAMPLE/corpus/train.jsonl --threshold 0 --evidence 1 --threads 4";
    let all = sandbox.ok(predict);
    assert!(all.lines().count() > 5000);
    for top in [0, 1, 70, 2500] {
        assert!(sandbox.ok(&format!("{predict} --top {top}")).lines().eq(all.lines().take(top)), "--top {top}");
    }
}
