//! Every command from file to file, and the same work through the library.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::path::Path;
use std::process::Stdio;
use std::time::Instant;

use serde_json::Value;

use super::{Bench, PAPER, print_rates};
use crate::tools::{Result, burn_re, cargo, json, number, run};

/// How many times each thing is timed.
const RUNS: usize = 5;
/// Where the latest command's standard output is.
const OUTPUT: &str = "output.jsonl";

fn middle(figures: impl Iterator<Item = Result<f64>>) -> Result<f64> {
    let mut figures = figures.collect::<Result<Vec<_>>>()?;
    figures.sort_by(f64::total_cmp);
    Ok(figures[figures.len() / 2])
}

fn median(measure: impl FnMut() -> Result<f64>) -> Result<f64> {
    middle(std::iter::repeat_with(measure).take(RUNS))
}

/// Copies a split in Lin et al.'s format as `test.txt`, with its first row, its text, its names and its facts beside it.
fn write_inputs(split: &Path, folder: &Path) -> Result<usize> {
    let file = fs::read_to_string(split)?;
    let rows: Vec<Vec<&str>> = file.lines().map(|line| line.split('\t').collect()).collect();
    let names: BTreeSet<_> = rows.iter().flat_map(|row| [row[2], row[3]]).collect();
    let facts = rows.iter().filter(|row| row[4] != "NA").map(|row| [row[2], row[4], row[3]].join("\t") + "\n");
    for (name, content) in [
        ("one.txt", rows[0].join("\t")),
        ("text.txt", rows.iter().map(|row| row[5].replace("###END###", "\n")).collect()),
        ("names.tsv", std::iter::once("name").chain(names).flat_map(|name| [name, "\n"]).collect()),
        ("kb.tsv", facts.collect()),
    ] {
        fs::write(folder.join(name), content)?;
    }
    fs::write(folder.join("test.txt"), &file)?;
    Ok(rows.len())
}

impl Bench {
    /// The seconds of a command in the scratch folder, where the latest model is `run`.
    fn time(&self, line: &str) -> Result<f64> {
        let mut command = burn_re()?;
        command.args(line.split_whitespace()).args(["--threads", &self.options.threads.to_string()]);
        command.stdout(File::create(self.scratch.path().join(OUTPUT))?).stderr(Stdio::null());
        let started = Instant::now();
        run(command.current_dir(&self.scratch)).map(|()| started.elapsed().as_secs_f64())
    }

    /// A number in the last line that the latest command printed.
    fn printed(&self, key: &str) -> Result<f64> {
        let output = fs::read_to_string(self.scratch.path().join(OUTPUT))?;
        number(&serde_json::from_str(output.lines().next_back().unwrap_or_default())?, key)
    }

    pub(super) fn commands(&mut self) -> Result {
        let corpus = self.speed_corpus(1.0)?;
        let rows = write_inputs(&corpus.join("test.txt"), self.scratch.path())? as f64;
        for (name, flags) in [("the default recipe", "--vectors random"), ("QARE + MMIL", PAPER)] {
            let report = self.train(&corpus, flags)?;
            print_rates(name, &report);
            self.predicting(&report["test"], rows)?;
        }
        let text = "--entities names.tsv --text text.txt --line-per-sentence --overwrite";
        fs::rename(self.scratch.path().join(OUTPUT), self.scratch.path().join("facts.jsonl"))?;
        for line in [
            "merge facts.jsonl",
            "check test.txt",
            "convert test.txt test.jsonl --overwrite",
            "convert test.txt test.csv --overwrite",
            "convert test.txt test.parquet --overwrite",
            "check test.jsonl",
            "check test.csv",
            "check test.parquet",
            "eval run test.txt --backend cpu",
            "audit run test.txt --folds 0 --backend cpu",
            "report run --overwrite",
            &format!("label --kb kb.tsv --out labelled {text}"),
        ] {
            let name = line.split(" --").next().unwrap_or(line);
            println!("  {name:<40} {:>6.2} s", median(|| self.time(line))?);
        }
        Ok(())
    }

    /// Times `predict` and `extract` beside the bare scoring rate.
    fn predicting(&mut self, test: &Value, rows: f64) -> Result {
        let bare =
            median(|| self.time("eval run test.txt --json --backend cpu").and(self.printed("score_sentences_per_s")))?;
        let one = median(|| self.time("predict run one.txt --threshold 0 --top 1 --backend cpu"))?;
        // The labels are random, so the model's own threshold means nothing. List as many facts as there are.
        let predict = format!("predict run test.txt --threshold 0 --top {} --backend cpu", test["facts"]);
        let predict = median(|| self.time(&predict))?;
        let extract = format!(
            "extract run --text text.txt --entities names.tsv --line-per-sentence --threshold {} --backend cpu",
            self.printed("score")?
        );
        let extract = median(|| self.time(&extract))?;
        println!("  scoring alone {bare:.0}/s, predict {predict:.3} s, extract {extract:.3} s");
        self.targets.at_least("  predict, share of the bare rate", number(test, "sentences")? / predict / bare, 0.5);
        // Each sentence has two names, which are a candidate in each order.
        self.targets.at_least("  extract, share of the bare rate", 2.0 * rows / extract / bare, 0.5);
        self.targets.at_most("  a process that predicts one sentence, ms", 1e3 * one, 50.0);
        Ok(())
    }

    /// The binary and the library take turns, as a machine's speed drifts.
    pub(super) fn library(&mut self) -> Result {
        let corpus = self.speed_corpus(1.0)?;
        for (name, flags) in [("the default recipe", "--vectors random"), ("QARE + MMIL", PAPER)] {
            let turn = |_| {
                let (report, mut library) = (self.train(&corpus, flags)?, cargo());
                library.args(["bench", "--quiet", "--bench", "library", "--"]).arg(&corpus).arg(self.run_folder());
                Ok([json(library.env("RAYON_NUM_THREADS", self.options.threads.to_string()))?, report])
            };
            let turns = (0..RUNS).map(turn).collect::<Result<Vec<_>>>()?;
            println!("{name}");
            let sentence = middle(turns.iter().map(|[library, _]| number(library, "sentence_us")))?;
            self.targets.at_most("  one sentence with the model loaded, µs", sentence, 200.0);
            for (what, key) in [("training", "train_sentences_per_s"), ("scoring", "score_sentences_per_s")] {
                let share =
                    middle(turns.iter().map(|[library, binary]| Ok(number(library, key)? / number(binary, key)?)))?;
                self.targets.at_least(&format!("  the library, {what}, share of the binary's rate"), share, 0.9);
            }
        }
        Ok(())
    }
}
