//! Which split a pair goes to, and which unrelated pairs are kept. Both follow from hashes of the entities' keys, so
//! they do not depend on the order of the text or of the knowledge base.

use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::LabelOptions;
use crate::Entities;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Split {
    Train,
    Valid,
    Test,
}

impl Split {
    pub const ALL: [Self; 3] = [Self::Train, Self::Valid, Self::Test];

    pub fn file_name(self) -> &'static str {
        match self {
            Self::Train => "train.jsonl",
            Self::Valid => "valid.jsonl",
            Self::Test => "test.jsonl",
        }
    }
}

/// A random number for each pair of entities.
pub(super) struct Draws<'a> {
    keys: Vec<u64>,
    pub options: &'a LabelOptions,
}

impl<'a> Draws<'a> {
    pub fn new(entities: &Entities, options: &'a LabelOptions) -> Self {
        let keys = (0..entities.len() as u32).map(|entity| xxh3_64(entities.key(entity).as_bytes())).collect();
        Self { keys, options }
    }

    /// The same for a pair and its reverse, as they have the same sentences.
    pub fn split(&self, head: u32, tail: u32) -> Split {
        let (head, tail) = (self.keys[head as usize], self.keys[tail as usize]);
        let place = mix(head.min(tail), head.max(tail), self.options.seed) as f64 / 2f64.powi(64);
        match place {
            _ if place < self.options.test_share => Split::Test,
            _ if place < self.options.test_share + self.options.valid_share => Split::Valid,
            _ => Split::Train,
        }
    }

    /// The unrelated training pairs with the lowest draws are kept.
    pub fn draw(&self, head: u32, tail: u32) -> u64 {
        mix(self.keys[head as usize], self.keys[tail as usize], !self.options.seed)
    }
}

fn mix(first: u64, second: u64, seed: u64) -> u64 {
    xxh3_64_with_seed(&(u128::from(first) << 64 | u128::from(second)).to_le_bytes(), seed)
}

/// The lowest distinct numbers of a stream, in memory that follows how many are wanted.
pub(super) struct Lowest {
    numbers: Vec<u64>,
    wanted: usize,
    bound: u64,
    next_tidy: usize,
}

impl Lowest {
    const FEW: usize = 1 << 16;

    pub fn new(wanted: usize) -> Self {
        Self { numbers: Vec::new(), wanted, bound: u64::MAX, next_tidy: Self::FEW }
    }

    pub fn extend(&mut self, numbers: Vec<u64>) {
        self.numbers.extend(numbers.into_iter().filter(|&number| number <= self.bound));
        if self.numbers.len() >= self.next_tidy {
            self.tidy();
        }
    }

    fn tidy(&mut self) {
        self.numbers.sort_unstable();
        self.numbers.dedup();
        if self.numbers.len() > self.wanted {
            self.bound = self.numbers[self.wanted];
            self.numbers.truncate(self.wanted);
        }
        self.next_tidy = 2 * self.numbers.len() + Self::FEW;
    }

    /// The highest of the lowest `count` numbers.
    pub fn highest_of(mut self, count: usize) -> Option<u64> {
        self.tidy();
        self.numbers.iter().take(count).next_back().copied()
    }
}
