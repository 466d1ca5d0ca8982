//! Shapes and sizes that nothing was tuned for.

use super::corpus::Shape;
use super::{Bench, PAPER, print_rates};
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

    pub(super) fn scale(&mut self) -> Result {
        let first = self.train(&self.corpus("the usual shape", self.shape(1.0))?, PAPER)?;
        print_rates("scale 1", &first);
        for scale in [4.7, 10.0] {
            let corpus = self.corpus("large", self.shape(scale))?;
            let report = self.train(&corpus, PAPER)?;
            std::fs::remove_dir_all(corpus)?;
            print_rates(&format!("scale {scale}"), &report);
            let ratio = |key| Ok::<_, Box<dyn std::error::Error>>(number(&report, key)? / number(&first, key)?);
            self.targets.at_most(
                "  training time a sentence, times that at scale 1",
                ratio("train_sentences_per_s")?.recip(),
                1.25,
            );
            self.targets.at_most(
                "  scoring time a sentence, times that at scale 1",
                ratio("score_sentences_per_s")?.recip(),
                1.25,
            );
            self.targets.at_most("  loading time a sentence, times that at scale 1", ratio("load_s")? / scale, 1.25);
            self.targets.at_most("  peak memory, times that at scale 1", ratio("peak_mb")?, scale);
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
