//! A dataset's sentences as rows of a model's table.

use crate::{Ragged, TokenSpan, Vocabulary};

/// Sentences encoded once, in the order of the [`Dataset`](crate::Dataset) they came from.
#[derive(Debug, Clone, Default)]
pub struct Sentences {
    /// The id of each token of each sentence: a row of the model's table, or past its end for a spelled word.
    pub ids: Ragged<u32>,
    /// Where the head and the tail stand among those tokens.
    pub spans: Vec<[TokenSpan; 2]>,
    /// The number of rows in the table.
    pub table_rows: u32,
    /// Id `table_rows + i` stands for the mean of the rows `spellings[i]`.
    pub spellings: Ragged<u32>,
    /// Which of the dataset's tokens each token is, where they are not the same.
    pub sources: Option<Ragged<u16>>,
}

impl Sentences {
    /// Makes every token of the two entities the unknown word.
    pub fn hide_names(&mut self) {
        for (sentence, spans) in self.spans.iter().enumerate() {
            let start = self.ids.offsets()[sentence];
            spans.iter().for_each(|span| self.ids.values_mut()[start..][span.range()].fill(Vocabulary::UNKNOWN));
        }
    }
}
