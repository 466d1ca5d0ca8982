//! Shapes and sizes that nothing was tuned for.

use serde_json::Value;

use super::corpus::Shape;
use super::{Bench, FIGURES, PAPER, print_rates};
use crate::tools::{Result, burn_re, json, number};

impl Bench {
    pub(super) fn shapes(&mut self) -> Result {
        let usual = self.shape(1.0);
        for (name, shape, flags) in [
            ("the usual shape", usual, ""),
            ("503 labels", Shape { labels: 503, ..usual }, ""),
            ("300-dimensional vectors", usual, "--set word_dimension=300"),
            ("a million words", Shape { rare_words: 1_000_000, rare_share: 0.2, ..usual }, ""),
            ("a bag of 100,000 sentences", Shape { largest_bag: 100_000, ..usual }, ""),
            ("1,024 bags a step", usual, "--batch-bags 1024"),
            ("one thread", usual, "--threads 1"),
        ] {
            let corpus = self.corpus(if flags.is_empty() { name } else { "the usual shape" }, shape)?;
            print_rates(name, &self.train(&corpus, &format!("{PAPER} {flags}"))?);
        }
        Ok(())
    }

    /// The mean figures of three runs at scale 1. One is over too soon to even out a machine's drift.
    fn at_scale_one(&self) -> Result<Value> {
        let corpus = self.corpus("the usual shape", self.shape(1.0))?;
        let reports = (0..3).map(|_| self.train(&corpus, PAPER)).collect::<Result<Vec<_>>>()?;
        let mean = |key: &&str| -> Result<(String, Value)> {
            let sum = reports.iter().map(|report| number(report, key)).sum::<Result<f64>>()?;
            Ok((key.to_string(), (sum / reports.len() as f64).into()))
        };
        Ok(Value::Object(FIGURES.iter().map(mean).collect::<Result<_>>()?))
    }

    pub(super) fn scale(&mut self) -> Result {
        let mut before = self.at_scale_one()?;
        print_rates("scale 1", &before);
        for scale in [4.7, 10.0] {
            let corpus = self.corpus("large", self.shape(scale))?;
            let report = self.train(&corpus, PAPER)?;
            std::fs::remove_dir_all(corpus)?;
            let after = self.at_scale_one()?;
            print_rates(&format!("scale {scale}"), &report);
            print_rates("scale 1", &after);
            let ratio = |key| -> Result<f64> {
                Ok(2.0 * number(&report, key)? / (number(&before, key)? + number(&after, key)?))
            };
            for (what, ratio, most) in [
                ("training time a sentence", ratio("train_sentences_per_s")?.recip(), 1.25),
                ("scoring time a sentence", ratio("score_sentences_per_s")?.recip(), 1.25),
                ("loading time a sentence", ratio("load_s")? / scale, 1.25),
                ("peak memory", ratio("peak_mb")?, scale),
            ] {
                self.targets.at_most(&format!("  {what}, times that at scale 1"), ratio, most);
            }
            before = after;
        }
        self.train(&self.corpus("503 labels", Shape { labels: 503, ..self.shape(1.0) })?, PAPER)?;
        let pairs = self.corpus("400,000 pairs", Shape { labels: 503, ..self.shape(1.5) })?.join("train.txt");
        let evaluation =
            json(burn_re()?.arg("eval").arg(self.run_folder()).arg(pairs).args(["--json", "--backend", "cpu"]))?;
        let what = format!("evaluating {} pairs on 503 labels, MB", evaluation["pairs"]);
        self.targets.at_most(&what, number(&evaluation, "peak_mb")?, 2000.0);
        Ok(())
    }
}
