//! The one error type of this crate.

/// A result whose error is [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong, in words that can be shown to a user as they are: the cause, then the remedy.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file cannot be read or written, or holds something wrong.
    #[error(transparent)]
    Data(#[from] re_data::Error),
    /// A pretrained model cannot be fetched or used.
    #[error(transparent)]
    Pretrained(#[from] re_pretrained::Error),
    /// A setting is unknown, out of range, or at odds with another.
    #[error("{0}")]
    Settings(String),
    /// The corpus is well formed, but cannot be used as asked.
    #[error("{0}")]
    Corpus(String),
    /// The back end cannot be used.
    #[error("{0}")]
    Backend(String),
    /// Training has blown up.
    #[error(
        "the loss stopped being a finite number in epoch {epoch}; train again with a lower --rate, and --overwrite"
    )]
    Diverged {
        /// The epoch, counted from 1.
        epoch: usize,
    },
    /// The caller asked training to stop.
    #[error("interrupted in epoch {epoch}; a run with a folder was saved there, and goes on with --resume")]
    Interrupted {
        /// The epoch, counted from 1.
        epoch: usize,
    },
}
