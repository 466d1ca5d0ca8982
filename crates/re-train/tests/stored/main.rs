//! The model as a file and as a Burn module.

mod damaged;
mod fixtures;
mod stock;

use std::path::{Path, PathBuf};

use re_data::{Corpus, ReadOptions};
use re_train::Extractor;

/// A file among the fixtures of format version 1. Tests run in the crate's folder.
fn fixture(name: &str) -> PathBuf {
    Path::new("tests/stored/format-1").join(name)
}

fn corpus() -> Corpus {
    Corpus::find(fixture("corpus")).unwrap()
}

/// The scores of the validation pairs.
fn scores(extractor: &Extractor) -> Vec<f32> {
    extractor.scores(&extractor.read(corpus().valid.unwrap(), &ReadOptions::default()).unwrap()).unwrap()
}
