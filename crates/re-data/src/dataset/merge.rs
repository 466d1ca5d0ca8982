//! Joining shards, in file order, into one dataset.

use foldhash::HashMap;
use hashbrown::HashTable;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::shard::Shard;
use super::{Dataset, Row, check_label_count};
use crate::{NA, Ragged};

pub(super) struct Merger {
    dataset: Dataset,
    /// Each pair's index, and that of its first sentence, which for most pairs is the only one.
    pairs: HashMap<[u32; 2], [u32; 2]>,
    /// The hash and the index of every other sentence.
    sentences: HashTable<(u64, u32)>,
}

impl Merger {
    pub fn new() -> Self {
        let dataset =
            Dataset { relations: [NA].into_iter().collect(), parents: Some(Ragged::default()), ..Dataset::default() };
        Self { dataset, pairs: HashMap::default(), sentences: HashTable::new() }
    }

    pub fn add(&mut self, mut shard: Shard) -> Result<(), String> {
        let data = &mut self.dataset;
        if data.lexicon.is_empty() {
            data.lexicon = shard.lexicon;
        } else {
            let words = data.lexicon.absorb(&shard.lexicon);
            shard.tokens.values_mut().iter_mut().for_each(|token| *token = words[*token as usize]);
        }
        let relations = data.relations.absorb(&shard.relations);
        check_label_count(data.relations.len())?;
        let entities = data.entities.absorb(&shard.entities);
        let names = shard.entity_names.into_iter().zip(&entities);
        let known = data.entity_names.len();
        data.entity_names.extend(names.filter(|&(_, &entity)| entity as usize >= known).map(|(name, _)| name));
        data.entity_kinds.resize(data.entities.len(), None);
        for (entity, kind) in &shard.entity_kinds {
            data.entity_kinds[entities[*entity as usize] as usize].get_or_insert_with(|| data.kinds.intern(kind));
        }
        if shard.parents.is_none() {
            data.parents = None;
        }
        data.counts.add(shard.counts);

        let mut new_sentences = Vec::new();
        for (index, record) in shard.records.iter().enumerate() {
            let tokens = &shard.tokens[index];
            let (key, next) = (record.entities.map(|entity| entities[entity as usize]), data.spans.len() as u32);
            let [pair, first] = *self.pairs.entry(key).or_insert_with(|| {
                data.pairs.push(key);
                [data.pairs.len() as u32 - 1, next]
            });
            let is_same = |other: u32| {
                let other = other as usize;
                (data.sentence_pair[other], data.spans[other]) == (pair, record.spans)
                    && data.sentences[other] == *tokens
            };
            let sentence = if first == next || is_same(first) {
                first
            } else {
                let [head, tail] = record.spans.map(|span| u64::from(span.start ^ span.end.rotate_left(8)));
                let hash = xxh3_64_with_seed(bytemuck::cast_slice(tokens), u64::from(pair) << 32 | head << 16 | tail);
                let same = |&(other_hash, other): &(u64, u32)| other_hash == hash && is_same(other);
                self.sentences.entry(hash, same, |&(hash, _)| hash).or_insert((hash, next)).get().1
            };
            if sentence == next {
                data.sentences.push(tokens.iter().copied());
                data.spans.push(record.spans);
                data.sentence_pair.push(pair);
                new_sentences.push(index as u32);
                if let (Some(all), Some(own)) = (&mut data.parents, &shard.parents) {
                    all.push(own[index].iter().copied());
                }
            }
            let row = |relation| Row { line: record.line, sentence, relation };
            match &shard.labels[index] {
                [] => data.rows.push(row(None)),
                labels => data.rows.extend(labels.iter().map(|&label| row(Some(relations[label as usize])))),
            }
        }
        data.mentions.extend(shard.mentions, &new_sentences);
        Ok(())
    }

    pub fn finish(mut self) -> Dataset {
        self.dataset.parents.take_if(|parents| parents.is_empty());
        self.dataset
    }
}
