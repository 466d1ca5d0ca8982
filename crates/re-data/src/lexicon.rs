//! Strings numbered in order of first appearance.

use std::fmt;
use std::hash::{BuildHasher, Hasher};

use foldhash::fast::RandomState;
use hashbrown::HashTable;

/// A set of strings in one arena. Ids count from 0 in order of first appearance.
#[derive(Clone, Default)]
pub struct Lexicon {
    arena: String,
    ends: Vec<usize>,
    table: HashTable<Slot>,
    hasher: RandomState,
}

/// Words of up to eight bytes, which are most of any text, are compared without a visit to the arena.
#[derive(Clone, Copy)]
struct Slot {
    digest: u64,
    length: u32,
    id: u32,
}

/// Together with its length, this tells a word of up to eight bytes from every other.
#[inline]
fn digest(word: &[u8]) -> u64 {
    match (word.first_chunk(), word.last_chunk(), word) {
        (Some(&first), Some(&last), _) => {
            u64::from(u32::from_le_bytes(first)) << 32 | u64::from(u32::from_le_bytes(last))
        }
        (_, _, []) => 0,
        _ => u64::from(word[0]) << 16 | u64::from(word[word.len() / 2]) << 8 | u64::from(word[word.len() - 1]),
    }
}

#[inline]
fn hash(hasher: &RandomState, word: &str) -> u64 {
    let mut state = hasher.build_hasher();
    state.write(word.as_bytes());
    state.finish()
}

#[inline]
fn slice<'a>(arena: &'a str, ends: &[usize], id: u32) -> &'a str {
    let id = id as usize;
    &arena[id.checked_sub(1).map_or(0, |previous| ends[previous])..ends[id]]
}

impl Lexicon {
    /// The id of `word`, which is added if it is new.
    #[inline]
    pub fn intern(&mut self, word: &str) -> u32 {
        self.id(word).unwrap_or_else(|| self.add(word))
    }

    fn add(&mut self, word: &str) -> u32 {
        let Self { arena, ends, table, hasher } = self;
        let slot = Slot { digest: digest(word.as_bytes()), length: word.len() as u32, id: ends.len() as u32 };
        arena.push_str(word);
        ends.push(arena.len());
        table.insert_unique(hash(hasher, word), slot, |slot| hash(hasher, slice(arena, ends, slot.id)));
        slot.id
    }

    /// The id of `word`, if it is here.
    #[inline]
    pub fn id(&self, word: &str) -> Option<u32> {
        let (hash, digest, length) = (hash(&self.hasher, word), digest(word.as_bytes()), word.len() as u32);
        // Two searches, so that the short one's test is small enough to be inlined.
        let found = match length {
            ..=8 => self.table.find(hash, move |slot| slot.digest == digest && slot.length == length),
            _ => self.table.find(hash, |slot| slot.digest == digest && self.word(slot.id) == word),
        };
        found.map(|slot| slot.id)
    }

    /// The string that has this id.
    ///
    /// # Panics
    /// If `id` is not below [`Self::len`].
    #[inline]
    pub fn word(&self, id: u32) -> &str {
        slice(&self.arena, &self.ends, id)
    }

    /// The number of strings.
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    /// Whether there are no strings.
    pub fn is_empty(&self) -> bool {
        self.ends.is_empty()
    }

    /// The strings in id order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &str> + DoubleEndedIterator + Clone {
        (0..self.len() as u32).map(|id| self.word(id))
    }

    /// Interns every string of `other`, and gives the id here for each id there.
    pub fn absorb(&mut self, other: &Self) -> Vec<u32> {
        other.iter().map(|word| self.intern(word)).collect()
    }
}

impl<S: AsRef<str>> FromIterator<S> for Lexicon {
    fn from_iter<I: IntoIterator<Item = S>>(words: I) -> Self {
        let mut lexicon = Self::default();
        for word in words {
            lexicon.intern(word.as_ref());
        }
        lexicon
    }
}

impl PartialEq for Lexicon {
    fn eq(&self, other: &Self) -> bool {
        self.ends == other.ends && self.arena == other.arena
    }
}

impl Eq for Lexicon {}

impl fmt::Debug for Lexicon {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_list().entries(self.iter()).finish()
    }
}
