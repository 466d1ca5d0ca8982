//! `burn-re report`

use std::process::Command;

use burn_re::train::Verdict;
use burn_re::{Corpus, Settings, Trainer};
use re_data::ReadOptions;
use serde_json::json;

use crate::harness::{QUICK, Sandbox, sample};

const SCRIPT: &str = "<script>document.title='ran'</script>";
const IMAGE: &str = "<img/src=x/onerror=alert(1)>";

fn page(sandbox: &Sandbox, name: &str) -> String {
    String::from_utf8(sandbox.read(name)).unwrap()
}

/// Markup in every sentence, entity and relation. Every seventh pair has the wrong label.
fn write_corpus_of_markup(sandbox: &Sandbox) {
    for (split, pairs) in [("train", 0..60), ("valid", 60..70), ("test", 70..80)] {
        let row = |(pair, word): (usize, &str)| {
            let (head, tail, verb) = (format!("{IMAGE}{pair}"), format!("Zoë🙂{pair}"), ["left", "joined"][pair % 2]);
            let relation = ["NA", "<b>joined</b>"][(pair + usize::from(pair % 7 == 0)) % 2];
            let token = [word, SCRIPT, &head, verb, &tail];
            json!({ "token": token, "h": { "name": head, "pos": [2, 3] }, "t": { "name": tail, "pos": [4, 5] }, "relation": relation })
        };
        let rows = pairs.flat_map(|pair| [(pair, "Été"), (pair, "Then")]).map(|place| format!("{}\n", row(place)));
        sandbox.write(&format!("corpus/{split}.jsonl"), rows.collect::<String>());
    }
}

/// The page as Chromium holds it once it has loaded. Nothing, where there is no Chromium outside CI.
fn opened_in_chromium(sandbox: &Sandbox, name: &str) -> Option<String> {
    let mut chromium = Command::new(std::env::var_os("CHROMIUM").unwrap_or_else(|| "chromium".into()));
    chromium.args(["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync", "--dump-dom"]);
    chromium.args(["--disable-background-networking", "--disable-component-update"]);
    #[cfg(unix)]
    if std::os::unix::fs::MetadataExt::uid(&sandbox.path(name).metadata().unwrap()) == 0 {
        chromium.arg("--no-sandbox");
    }
    match chromium
        .arg(format!("--user-data-dir={}", sandbox.path("profile").display()))
        .arg(sandbox.path(name))
        .output()
    {
        Ok(output) => {
            assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
            Some(String::from_utf8(output.stdout).unwrap())
        }
        Err(refusal) => {
            assert!(std::env::var_os("CI").is_none(), "CI needs chromium: {refusal}");
            eprintln!("skipped: put chromium on PATH, or name it in CHROMIUM");
            None
        }
    }
}

#[test]
fn markup_in_the_data_stays_text_in_a_browser() {
    let sandbox = Sandbox::new();
    write_corpus_of_markup(&sandbox);
    let settings = "--preset paper --vectors random --epochs 8 --rate 0.01 --batch-bags 10 --set min_count=5";
    sandbox.ok(&format!("train corpus --out <u>run --labels soft --set warm_up=1 --set soft_trust=0 {settings}"));
    sandbox.ok(&format!("train corpus --out other --bags att {settings}"));
    sandbox.ok(&format!("report <u>run other --title {SCRIPT}"));
    let Some(dom) = opened_in_chromium(&sandbox, "report.html") else { return };

    for element in ["<script", "<img", "<b>joined", "<u>", "<title>ran"] {
        assert!(!dom.contains(element), "the page has {element}");
    }
    let as_text = |markup: &str| markup.replace('<', "&lt;").replace('>', "&gt;");
    let section =
        |name: &str| dom.split(&format!("<summary>{name}")).nth(1).unwrap().split("</details>").next().unwrap();
    for name in ["Top facts", "Sample bags", "Label changes"] {
        assert!(section(name).contains(&format!("<mark class=\"head\">{}", as_text(IMAGE))), "{name}");
        assert!(
            section(name).contains(&as_text("<b>joined</b>")) && section(name).contains("&lt;script&gt;"),
            "{name}"
        );
    }
    assert!(section("Sample bags").contains(&format!("Été {} <mark class=\"head\">", as_text(SCRIPT))));
    assert!(section("Sample bags").contains("</mark> joined <mark class=\"tail\">Zoë🙂"));
    assert!(section("Top facts").contains("<mark class=\"word\">") && section("Sample bags").contains(">true</span>"));
    let legends: Vec<_> = dom.split("<svg").skip(1).map(|rest| rest.split("</svg>").next().unwrap()).collect();
    assert!(legends.len() == 6 && legends.iter().all(|svg| svg.contains("&lt;u&gt;run")));
}

#[test]
fn a_report_says_what_it_lacks_and_overwrites_nothing() {
    let sandbox = Sandbox::new();
    for file in ["train.jsonl", "valid.jsonl", "test.jsonl"] {
        sandbox.write(&format!("corpus/{file}"), std::fs::read(sample().join("corpus").join(file)).unwrap());
    }
    let auc =
        format!("<b>{:.3}</b>", sandbox.json(&format!("train corpus --out run {QUICK}"))["auc"].as_f64().unwrap());
    assert_eq!(sandbox.json("report run")["warnings"], json!([]));
    let whole = page(&sandbox, "report.html");
    assert!(
        [&auc, "Calibration", "Top facts", "Sample bags", "false · reads as"].iter().all(|part| whole.contains(part))
    );
    sandbox.fails("report run", 1, &["report.html", "--overwrite"]);
    assert_eq!(sandbox.ok("report run/model.safetensors --out -"), whole);

    std::fs::rename(sandbox.path("corpus"), sandbox.path("moved")).unwrap();
    let bare = sandbox.ok("report run --out -");
    assert!(bare.contains("have gone") && bare.contains(&auc) && !bare.contains("Top facts"));
    assert_eq!(sandbox.ok("report run --data moved --out -"), whole);
    sandbox.write("new.txt", "<e1>Ilva Trenn</e1> was born in <e2>Osk</e2>.\n");
    assert!(sandbox.ok("report run --data new.txt --out -").contains("The highest scores in new.txt"));

    std::fs::remove_file(sandbox.path("run/model.safetensors")).unwrap();
    sandbox.ok("report run --overwrite");
    assert!(page(&sandbox, "report.html").contains("has no model"));
    sandbox.fails("report moved --out other.html", 1, &["moved", "run.json"]);
    sandbox.write("run/run.json", "{\"auc\":");
    sandbox.fails("report run --out other.html", 1, &["run.json", "not the record of a run"]);
}

#[test]
fn each_strategy_weighs_a_bag_in_its_own_way() {
    let corpus = Corpus::find(sample().join("corpus")).unwrap();
    let explain = |settings: &str| {
        let settings =
            Settings::from_toml(&format!("preset = 'paper'\nvectors = 'random'\nepochs = 1\n{settings}")).unwrap();
        let extractor = Trainer::new(settings).train(&corpus).unwrap().extractor;
        let dataset = extractor.read(&corpus.train, &ReadOptions::default()).unwrap();
        let pair = dataset.pair_sentences().iter().position(|bag| bag.len() == 4).unwrap() as u32;
        assert!(extractor.explain_bags(&dataset, &[(pair, 999)]).is_err());
        let mut roles = extractor.explain_bags(&dataset, &[(pair, 1)]).unwrap().remove(0);
        roles.sort_by(|a, b| b.score.total_cmp(&a.score));
        let (logits, labels) = (extractor.logits(&dataset).unwrap(), extractor.labels().len());
        let rows: Vec<Vec<f32>> =
            roles.iter().map(|role| logits[role.sentence as usize * labels..][..labels].into()).collect();
        (roles.iter().map(|role| role.weight).collect::<Vec<_>>(), roles, rows)
    };
    assert_eq!(explain("bags = 'avg'").0, [0.25; 4]);
    assert_eq!(explain("bags = 'one'").0, [1.0, 0.0, 0.0, 0.0]);
    let (weights, roles, logits) = explain("bags = 'att'");
    let total: f32 = logits.iter().map(|row| row[1].exp()).sum();
    assert!(weights.iter().zip(&logits).all(|(weight, row)| (weight - row[1].exp() / total).abs() < 1e-4));
    assert_eq!(roles[0].verdict, None);

    assert!(explain("eta = 1000").1.iter().all(|role| role.verdict == Some(Verdict::True) && role.weight == 0.25));
    let (weights, roles, logits) = explain("eta = 0");
    let seems = (0..logits[3].len()).max_by(|&a, &b| logits[3][a].total_cmp(&logits[3][b])).unwrap() as u32;
    assert_eq!(
        (weights[0], roles[0].verdict, roles[3].verdict),
        (1.0, Some(Verdict::True), Some(Verdict::False { seems }))
    );
}
