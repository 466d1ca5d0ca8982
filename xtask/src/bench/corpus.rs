//! A corpus of NYT-10's size and shape, for timing only: its scores mean nothing.
//!
//! Sentences of a small corpus get new entities and some rare words. At scale 1 there are 522,611 training and 172,448
//! test sentences, 94% of the pairs are NA, and a few bags have thousands of sentences.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::Path;

use rand::distr::weighted::WeightedIndex;
use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use re_data::{Corpus, EntityWords, MentionReader, Punctuation, ReadOptions, Tokenizer, Tokens};

use crate::tools::Result;

const SENTENCES: [(&str, f64); 2] = [("train", 522_611.0), ("test", 172_448.0)];
const ENTITIES: u32 = 45_000;
const BAG_SIZE_EXPONENT: f64 = 2.52;
const NA_SHARE: f64 = 0.94;

#[derive(Debug, Clone, Copy)]
pub struct Shape {
    pub scale: f64,
    pub seed: u64,
    pub labels: u32,
    pub rare_words: u32,
    pub rare_share: f64,
    /// The size of each split's first bag.
    pub largest_bag: usize,
}

impl Shape {
    pub fn nyt10(scale: f64, seed: u64) -> Self {
        Self {
            scale,
            seed,
            labels: 53,
            rare_words: 29_500,
            rare_share: 0.02,
            largest_bag: (5500.0 * scale.min(1.0)) as usize,
        }
    }
}

pub struct Templates(Vec<Tokens>);

impl Templates {
    pub fn read(folder: &Path) -> Result<Self> {
        let tokenizer = Tokenizer {
            lowercase: true,
            punctuation: Punctuation::Keep,
            entities: EntityWords::Joined,
            max_tokens: 256,
        };
        let mentions = MentionReader::open(Corpus::find(folder)?.train, &ReadOptions::default())?;
        let all = mentions.map(|row| Ok(tokenizer.tokenize(&row?.1))).collect::<Result<Vec<_>>>()?;
        Ok(Self(all.into_iter().filter(|tokens| tokens.entities[0] != tokens.entities[1]).collect()))
    }

    /// Writes `train.txt` and `test.txt` in Lin et al.'s format.
    pub fn write(&self, folder: &Path, shape: Shape) -> Result {
        fs::create_dir_all(folder)?;
        let sizes = WeightedIndex::new((1..=5500).map(|size| f64::from(size).powf(-BAG_SIZE_EXPONENT)))?;
        let (mut rng, mut pairs) = (StdRng::seed_from_u64(shape.seed), HashSet::new());
        for (split, sentences) in SENTENCES {
            let mut out = BufWriter::new(File::create(folder.join(format!("{split}.txt")))?);
            let (mut left, mut size) = ((sentences * shape.scale).round() as usize, shape.largest_bag.max(1));
            while left > 0 {
                let pair @ [head, tail] = [(); 2].map(|()| rng.random_range(0..ENTITIES));
                if head == tail || !pairs.insert(pair) {
                    continue;
                }
                let label = if rng.random_bool(NA_SHARE) {
                    "NA".into()
                } else {
                    format!("/made/up/relation{}", rng.random_range(1..shape.labels))
                };
                for _ in 0..size.min(left) {
                    let template = self.0.choose(&mut rng).ok_or("the source corpus has no usable sentence")?;
                    write!(out, "e{head}\te{tail}\tentity_{head}\tentity_{tail}\t{label}\t")?;
                    for (at, word) in template.words.iter().enumerate() {
                        match template.entities.iter().position(|span| usize::from(span.start) == at) {
                            Some(side) => write!(out, "entity_{} ", pair[side])?,
                            None if rng.random_bool(shape.rare_share) => {
                                write!(out, "word{} ", rng.random_range(0..shape.rare_words))?
                            }
                            None => write!(out, "{word} ")?,
                        }
                    }
                    writeln!(out, "###END###")?;
                }
                (left, size) = (left.saturating_sub(size), 1 + rng.sample(&sizes));
            }
            // So that no run is timed while the disk catches up.
            out.into_inner()?.sync_all()?;
        }
        Ok(())
    }
}
