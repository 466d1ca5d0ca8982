//! Files → mentions → bags → batches. Nothing here depends on Burn.

mod error;
pub mod files;
mod mention;
mod ragged;
pub mod tables;

pub use error::{Error, Result};
pub use mention::{Entity, Mention};
pub use ragged::Ragged;
