//! The commands that use a model, from file to file, and the same work through the library.

use std::fs::{self, File};
use std::process::{Command, Stdio};
use std::time::Instant;

use super::{Bench, PAPER, print_rates};
use crate::tools::{Result, burn_re, cargo, json, number, run};

impl Bench {
    /// The median seconds of five runs of a command on the latest model, with its output sent to a file.
    fn seconds(&self, name: &str, arguments: impl Fn(&mut Command) -> &mut Command) -> Result<f64> {
        let once = |_| {
            let mut command = burn_re()?;
            command.arg(name).arg(self.run_folder()).args([
                "--backend",
                "cpu",
                "--threads",
                &self.options.threads.to_string(),
            ]);
            arguments(&mut command)
                .stdout(File::create(self.scratch.path().join("facts.jsonl"))?)
                .stderr(Stdio::null());
            let started = Instant::now();
            run(&mut command).map(|()| started.elapsed().as_secs_f64())
        };
        let mut times = (0..5).map(once).collect::<Result<Vec<_>>>()?;
        times.sort_by(f64::total_cmp);
        Ok(times[2])
    }

    pub(super) fn commands(&mut self) -> Result {
        let corpus = self.speed_corpus(1.0)?;
        let (test, one) = (corpus.join("test.txt"), self.scratch.path().join("one.txt"));
        let rows = fs::read_to_string(&test)?;
        fs::write(&one, rows.lines().next().unwrap_or_default())?;
        for (name, flags) in [("the default recipe", "--vectors random"), ("QARE + MMIL", PAPER)] {
            let report = self.train(&corpus, flags)?;
            print_rates(name, &report);
            let bare = number(&report["test"], "sentences")? / number(&report, "score_sentences_per_s")?;
            // The labels are random, so the model's own threshold means nothing. List as many facts as there are.
            let top = report["test"]["facts"].to_string();
            let seconds = self.seconds("predict", |command| command.arg(&test).args(["--top", &top]))?;
            self.targets.at_least("  predict, share of the bare scoring rate", bare / seconds, 0.5);
            let seconds =
                self.seconds("predict", |command| command.arg(&one).args(["--threshold", "0", "--top", "1"]))?;
            self.targets.at_most("  a process that predicts one sentence, ms", 1e3 * seconds, 50.0);

            let mut library = cargo();
            library.args(["bench", "--quiet", "--bench", "library", "--"]).arg(&corpus).arg(self.run_folder());
            let library = json(library.env("RAYON_NUM_THREADS", self.options.threads.to_string()))?;
            self.targets.at_most("  one sentence with the model loaded, µs", number(&library, "sentence_us")?, 200.0);
            for (what, key) in [("training", "train_sentences_per_s"), ("scoring", "score_sentences_per_s")] {
                self.targets.at_least(
                    &format!("  the library, {what}, share of the binary's rate"),
                    number(&library, key)? / number(&report, key)?,
                    0.9,
                );
            }
        }
        Ok(())
    }
}
