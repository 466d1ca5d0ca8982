//! `burn-re label`

use serde_json::Value;

use crate::harness::{QUICK, Sandbox};

const KB: &str =
    "Ana Vel,born_in,Osk\nBo Tren,born_in,Ulmar\nCy Dol,born_in,Osk\nAna Vel,works_for,Pellux\nDi Rum,works_for,Tavo\n";
const TEXT: &str = "Ana Vel was born in Osk. Bo Tren was born in Ulmar. Cy Dol was born in Osk.\n\n\
    Ana Vel works for Pellux. Di Rum works for Tavo. Di Rum visited Ulmar.\n";
const LABEL: &str = "label --kb kb.csv --text page.txt --out corpus";

fn first_try() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("kb.csv", KB);
    sandbox.write("page.txt", TEXT);
    sandbox
}

fn rows(sandbox: &Sandbox) -> Vec<Value> {
    let text = String::from_utf8(sandbox.read("corpus/train.jsonl")).unwrap();
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn five_facts_and_a_page_give_a_corpus_that_trains_whichever_splits_are_empty() {
    let (sandbox, mut empty_splits) = (first_try(), 0);
    for seed in 0..6 {
        let coverage = sandbox.json(&format!("{LABEL} --overwrite --seed {seed}"));
        assert_eq!(coverage["facts_found"], 5);
        for split in ["valid", "test"] {
            assert_eq!(sandbox.path(&format!("corpus/{split}.jsonl")).exists(), coverage[split]["rows"] != 0);
            empty_splits += usize::from(coverage[split]["rows"] == 0);
        }
        sandbox.ok(&format!("train corpus --out run --overwrite {QUICK}"));
        sandbox.ok("extract run --text page.txt --kb kb.csv");
    }
    assert!(empty_splits > 0);
    sandbox.fails(LABEL, 1, &["--overwrite"]);
    sandbox.fails(&format!("{LABEL} --na-share 70"), 2, &["0.7"]);
    sandbox.fails("label --kb - --text - --out other", 2, &["only once"]);
}

#[test]
fn the_flags_about_names_reach_the_corpus() {
    let sandbox = first_try();
    sandbox.write("page.txt", "ANA was born in osk. Bo Tren was born in Ulmar\nDi Rum works for Tavo\nPellux left Osk");
    sandbox.write("aliases.csv", "entity,alias\nAna Vel,Ana\n");
    sandbox.write("types.json", r#"{"Ana Vel": ["person", "author"], "Osk": "town"}"#);
    let flags = "--valid-share 0 --test-share 0 --na-share 0 --aliases aliases.csv --types types.json";
    sandbox.ok(&format!("{LABEL} {flags} --ignore-case --line-per-sentence --skip-name Tavo"));
    let rows = rows(&sandbox);
    assert_eq!(rows.iter().map(|row| row["h"]["id"].as_str().unwrap()).collect::<Vec<_>>(), ["Ana Vel", "Bo Tren"]);
    assert_eq!([&rows[0]["h"]["name"], &rows[0]["h"]["type"], &rows[0]["t"]["type"]], ["ANA", "person", "town"]);
    sandbox.ok(&format!("train corpus --out run --types types.json {QUICK}"));
}
