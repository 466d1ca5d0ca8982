//! Fine-tuning, on the tiny random models of re-pretrained's tests.

use std::path::PathBuf;

use crate::harness::Sandbox;

const TRAIN: &str = "train SAMPLE/corpus --encoder transformer --pretrained tiny";

pub fn tiny_model(family: &str) -> PathBuf {
    PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("../re-pretrained/tests/models").join(family)
}

fn sandbox_with(family: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    for file in ["config.json", "tokenizer.json", "model.safetensors"] {
        sandbox.write(&format!("tiny/{file}"), std::fs::read(tiny_model(family).join(file)).unwrap());
    }
    sandbox
}

#[test]
fn a_fine_tuned_model_repeats_and_needs_only_its_own_file() {
    let sandbox = sandbox_with("roberta");
    let report = sandbox.json(&format!("{TRAIN} --out run --rate 0.01"));
    let loss = |epoch: usize| report["history"][epoch]["loss"].as_f64().unwrap();
    assert!(loss(2) < loss(0), "{report}");
    sandbox.ok("train SAMPLE/corpus --pretrained tiny --out again --rate 0.01");
    assert!(sandbox.read("run/model.safetensors") == sandbox.read("again/model.safetensors"));

    std::fs::remove_dir_all(sandbox.path("tiny")).unwrap();
    assert_eq!(sandbox.json("eval run SAMPLE/corpus/test.jsonl")["auc"], report["auc"]);
    // The tiny model spells most words a letter at a time, and has 46 positions.
    let predicted = sandbox.run("predict run SAMPLE/corpus/test.jsonl");
    assert!(!predicted.stdout.is_empty() && String::from_utf8_lossy(&predicted.stderr).contains("long rows were cut"));
}

#[test]
fn training_starts_from_the_published_weights() {
    let sandbox = sandbox_with("bert");
    sandbox.ok(&format!("{TRAIN} --out run --epochs 1 --rate 1e-30"));
    let (published, ours) = (sandbox.read("tiny/model.safetensors"), sandbox.read("run/model.safetensors"));
    let published = safetensors::SafeTensors::deserialize(&published).unwrap();
    for name in ["embeddings.word_embeddings.weight", "encoder.layer.1.output.dense.weight"] {
        let bytes = published.tensor(name).unwrap().data();
        assert!(ours.windows(bytes.len()).any(|window| window == bytes), "{name}");
    }
}

#[test]
fn every_bag_and_label_strategy_fine_tunes() {
    let sandbox = sandbox_with("distilbert");
    let labels = ["latent", "soft", "distant"].into_iter().cycle();
    for (bags, labels) in ["mmil", "one", "avg", "att", "att-ra", "bag-att", "multir", "miml"].into_iter().zip(labels) {
        let report = sandbox.json(&format!("{TRAIN} --out {bags} --bags {bags} --labels {labels} --epochs 2"));
        assert!(report["auc"].as_f64().unwrap() > 0.0, "{bags}");
        assert_eq!(report["history"][1]["label_changes"].is_number(), labels != "distant", "{bags}");
    }
}

#[test]
fn a_model_that_cannot_be_used_is_named() {
    let sandbox = sandbox_with("bert");
    let other_encoder =
        sandbox.run("train SAMPLE/corpus --out cnn --encoder cnn --pretrained tiny --vectors random --epochs 1");
    assert!(String::from_utf8_lossy(&other_encoder.stderr).contains("--vectors hf:tiny"));
    sandbox.fails("train SAMPLE/corpus --out run --pretrained ./absent", 1, &["`./absent`", "no such folder"]);
    sandbox.write("tiny/config.json", r#"{"model_type": "gpt2"}"#);
    sandbox.fails(&format!("{TRAIN} --out run"), 1, &["`gpt2`", "DistilBERT"]);
}
