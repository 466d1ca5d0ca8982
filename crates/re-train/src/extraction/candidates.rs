//! The mentions that wait to be scored together.

use re_data::text::{PlacedMention, Sentence};
use re_data::{Dataset, Entities, Entity, Labelled, ReadOptions, Tokenizer};

use super::Fingerprint;
use super::sighting::{Sighting, hash_of};
use crate::Result;

/// Enough text to keep several threads busy, and to share the look-up of its words.
const FULL_BYTES: usize = 1 << 20;
/// About what a mention takes beside its sentence.
const MENTION_BYTES: usize = 64;

#[derive(Default)]
pub(super) struct Candidates {
    mentions: Vec<PlacedMention>,
    bytes: usize,
}

/// Candidates as tokens. Candidate `i` is row `i` of the dataset.
pub(super) struct Tokenised {
    mentions: Vec<PlacedMention>,
    pub dataset: Dataset,
}

impl Candidates {
    pub fn add(&mut self, sentence: &Sentence) {
        let before = self.mentions.len();
        self.mentions.extend(sentence.mentions());
        self.bytes += (self.mentions.len() - before) * (sentence.text.len() + MENTION_BYTES);
    }

    pub fn append(&mut self, other: Self) {
        self.mentions.extend(other.mentions);
        self.bytes += other.bytes;
    }

    pub fn is_full(&self) -> bool {
        self.bytes >= FULL_BYTES
    }

    pub fn tokenise(self, tokenizer: &Tokenizer) -> Result<Tokenised> {
        let options = ReadOptions { labels: Labelled::Optional, ..ReadOptions::default() };
        let mentions = self.mentions.iter().map(|placed| placed.mention.clone());
        Ok(Tokenised { dataset: Dataset::from_mentions(mentions, tokenizer, &options)?, mentions: self.mentions })
    }
}

impl Tokenised {
    /// Each candidate, with its sentence's row of `values`, which is `[sentences, labels]`.
    pub fn rows<'a>(&self, values: &'a [f32], labels: usize) -> impl Iterator<Item = (usize, &'a [f32])> {
        self.dataset.rows.iter().map(move |row| &values[row.sentence as usize * labels..][..labels]).enumerate()
    }

    pub fn sighting<'a>(&'a self, candidate: usize, entities: &'a Entities) -> Sighting<'a> {
        let (Self { dataset, .. }, placed) = (self, &self.mentions[candidate]);
        let sentence = dataset.rows[candidate].sentence as usize;
        let ids = dataset.pairs[dataset.sentence_pair[sentence] as usize].map(|entity| dataset.entities.word(entity));
        let name = |entity: &'a Entity| {
            let listed = entity.id.as_ref().and_then(|id| entities.find(id).filter(|&at| entities.key(at) == id));
            listed.map_or(entity.name.as_str(), |listed| entities.name(listed))
        };
        let words = hash_of(dataset.sentences[sentence].iter().map(|&word| dataset.lexicon.word(word)));
        let [head, tail] = dataset.spans[sentence].map(|span| u64::from(span.start) << 16 | u64::from(span.end));
        Sighting {
            pair: hash_of(ids),
            fingerprint: Fingerprint(words as u64 ^ (head << 32 | tail)),
            ids,
            names: [&placed.mention.head, &placed.mention.tail].map(name),
            document: &placed.document,
            sentence: &placed.mention.text,
            spans: [&placed.sentence, &placed.head, &placed.tail].map(|span| [span.start, span.end]),
        }
    }
}
