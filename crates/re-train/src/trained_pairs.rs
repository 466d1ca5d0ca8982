//! Which pairs a model was trained on, so that an audit knows which scores are flattered.

use std::collections::BTreeMap;

use re_data::Dataset;
use xxhash_rust::xxh3::xxh3_64_with_seed;

const BLOB: &str = "trained_pairs";

/// A hash of each pair, in rising order. A file has them as little-endian bytes.
#[derive(Debug, Clone, Default)]
pub(crate) struct TrainedPairs(Vec<u64>);

/// A hash of each pair's ids. Where labels belong to sentences, a pair is one sentence, whose words count too.
fn hashes(dataset: &Dataset, sentence_level: bool) -> Vec<u64> {
    let add = |hash: u64, text: &str| xxh3_64_with_seed(text.as_bytes(), hash);
    let hash = |(pair, entities): (usize, &[u32; 2])| {
        let ids = entities.iter().map(|&entity| dataset.entities.word(entity));
        let words = if sentence_level { &dataset.sentences[pair] } else { &[][..] };
        ids.chain(words.iter().map(|&word| dataset.lexicon.word(word))).fold(0, add)
    };
    dataset.pairs.iter().enumerate().map(hash).collect()
}

impl TrainedPairs {
    pub fn new(dataset: &Dataset, pairs: &[u32], sentence_level: bool) -> Self {
        let all = hashes(dataset, sentence_level);
        let mut trained: Vec<u64> = pairs.iter().map(|&pair| all[pair as usize]).collect();
        trained.sort_unstable();
        trained.dedup();
        Self(trained)
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Those of the dataset's pairs that were trained on, in rising order.
    pub fn among(&self, dataset: &Dataset, sentence_level: bool) -> Vec<u32> {
        let pairs = hashes(dataset, sentence_level).into_iter().zip(0..);
        pairs.filter(|(hash, _)| self.0.binary_search(hash).is_ok()).map(|(_, pair)| pair).collect()
    }

    pub fn store(&self, blobs: &mut BTreeMap<String, Vec<u8>>) {
        blobs.insert(BLOB.into(), self.0.iter().flat_map(|hash| hash.to_le_bytes()).collect());
    }

    pub fn restore(blobs: &BTreeMap<String, Vec<u8>>) -> Self {
        let hashes = blobs.get(BLOB).into_iter().flat_map(|bytes| bytes.as_chunks().0);
        Self(hashes.map(|&bytes| u64::from_le_bytes(bytes)).collect())
    }
}
