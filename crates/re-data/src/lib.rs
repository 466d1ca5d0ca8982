//! Files → mentions → bags → batches. Nothing here depends on Burn.

pub mod check;
pub mod convert;
mod corpus;
mod dataset;
#[cfg(feature = "download")]
pub mod download;
mod entities;
mod entity_types;
mod error;
pub mod files;
mod formats;
mod kb;
pub mod labelling;
mod labels;
mod lexicon;
pub mod limits;
mod lines;
mod mention;
mod ragged;
pub mod tables;
pub mod text;
mod tokenizer;
mod vectors;

pub use check::{CheckOptions, check};
pub use convert::{ConvertOptions, convert};
pub use corpus::Corpus;
pub use dataset::{Dataset, Row};
pub use entities::Entities;
pub use entity_types::{EntityTypes, read_entity_types};
pub use error::{Error, Result};
pub use formats::{BadRow, Format, InvalidRows, Labelled, MentionReader, ReadCounts, ReadOptions, write_mention};
pub use kb::KnowledgeBase;
pub use labels::{NA, is_na, read_labels};
pub use lexicon::Lexicon;
pub use mention::{Entity, Mention};
pub use ragged::Ragged;
pub use tokenizer::{EntityWords, Punctuation, TokenSpan, Tokenizer, Tokens};
pub use vectors::WordVectors;
