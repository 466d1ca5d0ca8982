//! `label`, `train` and `extract` on text that is not ASCII. Every offset must select the right characters.

use serde_json::Value;

use crate::harness::Sandbox;

struct Language {
    people: [&'static str; 2],
    towns: [&'static str; 2],
    /// `P` was born in `T`, and `P` merely visited `T`.
    wordings: [&'static str; 2],
}

const CHINESE: Language = Language {
    people: ["林𠮷欧苏岚穆霍岑", "青岩澜舟霁芮笙岳"],
    towns: ["云雾松泉鹤枫栎汀", "州城港岭湾塬坞峪"],
    wordings: ["据说，P出生在T。", "去年P访问了T！"],
};
const ACCENTS: Language = Language {
    people: ["ÉÅØŽÇŁÑÜ", "éåøžçłñü"],
    towns: ["ĐŠÞĞÔÎĚŐ", "đšþğôîěő"],
    wordings: ["Voilà 🎉 P est ne\u{301}e à T, déjà 👩‍🔬.\r\n", "Cet été 🇫🇷 P a visité T… Ça alors ! "],
};

fn names([first, second]: [&str; 2]) -> Vec<String> {
    first.chars().flat_map(|a| second.chars().map(move |b| format!("{a}{b}{b}"))).collect()
}

fn select(text: &str, span: &Value) -> String {
    let [start, end] = [0, 1].map(|at| span[at].as_u64().unwrap() as usize);
    text.chars().take(end).skip(start).collect()
}

fn finds_a_new_fact(language: &Language) {
    let (sandbox, people, towns) = (Sandbox::new(), names(language.people), names(language.towns));
    let sentence = |wording: usize, person: usize, town: usize| {
        language.wordings[wording].replace('P', &people[person]).replace('T', &towns[town % towns.len()])
    };
    let text: String = (0..people.len()).map(|at| sentence(0, at, at) + &sentence(1, at, at + 1)).collect();
    sandbox.write("text.txt", &text);
    sandbox.write("kb.csv", String::from_iter(people.iter().zip(&towns).map(|(p, t)| format!("{p},born_in,{t}\n"))));
    let coverage = sandbox.json("label --kb kb.csv --text text.txt --out corpus --valid-share 0.25");
    assert_eq!(coverage["facts_found"], people.len());
    for split in ["train", "valid", "test"] {
        for line in String::from_utf8(sandbox.read(&format!("corpus/{split}.jsonl"))).unwrap().lines() {
            let row: Value = serde_json::from_str(line).unwrap();
            for entity in [&row["h"], &row["t"]] {
                assert_eq!(select(row["text"].as_str().unwrap(), &entity["pos"]), entity["id"]);
            }
        }
    }

    sandbox.ok("train corpus --out run --vectors random --epochs 30 --batch-bags 8");
    let text = text + &sentence(1, 2, 9) + &sentence(0, 3, 20);
    sandbox.write("text.txt", &text);
    let facts = sandbox.json_lines("extract run --text text.txt --kb kb.csv --threshold 0");
    for (fact, evidence) in facts.iter().map(|fact| (fact, &fact["evidence"][0])) {
        assert_eq!(select(&text, &evidence["span"]), evidence["sentence"]);
        assert_eq!(select(&text, &evidence["head"]), fact["head"]);
        assert_eq!(select(&text, &evidence["tail"]), fact["tail"]);
        let words = evidence["significant_words"].as_array().unwrap();
        assert!(!words.is_empty() && words.iter().all(|word| select(&text, &word["span"]) == word["word"]));
    }
    let best_new = facts.iter().find(|fact| fact["known"] == false).unwrap();
    assert_eq!([&best_new["head"], &best_new["tail"]], [&*people[3], &*towns[20]]);
}

#[test]
fn chinese() {
    finds_a_new_fact(&CHINESE);
}

#[test]
fn accents_and_emoji() {
    finds_a_new_fact(&ACCENTS);
}
