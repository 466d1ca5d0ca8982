//! The commands of docs/tutorial.md, as they stand there.

use std::collections::HashSet;
use std::path::Path;
use std::process::Command;

use serde_json::Value;

use crate::harness::{Sandbox, sample};

#[test]
fn the_tutorial_leads_to_new_facts() {
    let (sandbox, datasets) = (Sandbox::new(), sample().join(".."));
    std::os::unix::fs::symlink(&datasets, sandbox.path("datasets")).unwrap();
    let binaries = Path::new(env!("CARGO_BIN_EXE_burn-re")).parent().unwrap();
    let page = std::fs::read_to_string(datasets.join("../docs/tutorial.md")).unwrap();
    for block in page.split("```sh\n").skip(1).map(|rest| rest.split("```").next().unwrap()) {
        let output = Command::new("sh")
            .args(["-ec", block])
            .current_dir(sandbox.path(""))
            .env("PATH", format!("{}:{}", binaries.display(), std::env::var("PATH").unwrap()))
            .env("HF_HUB_OFFLINE", "1")
            .output()
            .unwrap();
        assert!(output.status.success(), "{block}{}", String::from_utf8_lossy(&output.stderr));
    }

    let text = |name: &str| String::from_utf8(sandbox.read(name)).unwrap();
    let triples = |name: &str| -> HashSet<String> {
        text(name).lines().skip(1).map(|row| Vec::from_iter(row.split(',').take(3)).join(",")).collect()
    };
    let new = triples("tutorial/new-facts.csv");
    assert!(!new.is_empty() && new.is_disjoint(&triples("datasets/sample/kb.csv")));
    let audited = text("tutorial/audit.jsonl");
    assert_eq!(audited.lines().count(), text("tutorial/corpus/train.jsonl").lines().count());
    assert!(audited.lines().all(|row| serde_json::from_str::<Value>(row).unwrap()["scored_by"] == "fold"));
}
