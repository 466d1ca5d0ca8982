//! Pretrained word vectors.

mod text;

use std::path::Path;

use crate::{Lexicon, Result};

/// A vector for each word.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct WordVectors {
    /// The words, in file order. A word that the file repeats keeps its first vector.
    pub words: Lexicon,
    /// The length of each vector.
    pub dimension: usize,
    /// The vectors end to end, in the order of `words`.
    pub values: Vec<f32>,
}

impl WordVectors {
    /// Reads GloVe, word2vec or fastText text.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        text::read(path.as_ref())
    }

    /// The vector of `word`, if it has one.
    pub fn get(&self, word: &str) -> Option<&[f32]> {
        self.words.id(word).map(|id| &self.values[id as usize * self.dimension..][..self.dimension])
    }

    fn push(&mut self, word: &str, vector: &[f32]) {
        if self.words.intern(word) as usize * self.dimension == self.values.len() {
            self.values.extend_from_slice(vector);
        }
    }
}
