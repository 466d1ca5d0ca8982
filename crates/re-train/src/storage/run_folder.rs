//! The folder of one training run.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};

use re_data::Error;

use crate::Result;

/// What to do about an earlier run in the same folder.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Start {
    /// Refuse to start.
    #[default]
    Fresh,
    /// Carry on from its checkpoint, if it has one.
    Resume,
    /// Replace its files, each when its successor is whole.
    Overwrite,
}

/// A run's folder, locked against other runs for as long as this value lives.
#[derive(Debug)]
pub struct RunFolder {
    path: PathBuf,
    pub(crate) start: Start,
    _lock: File,
}

impl RunFolder {
    /// The trained model.
    pub const MODEL: &str = "model.safetensors";
    /// The whole state of training.
    pub const CHECKPOINT: &str = "checkpoint.safetensors";
    /// The run's [`Report`](crate::Report).
    pub const REPORT: &str = "run.json";
    /// Each change that a label strategy made.
    pub const LABEL_CHANGES: &str = "label-changes.tsv";

    /// Makes the folder if need be, and locks it.
    pub fn open(path: impl AsRef<Path>, start: Start) -> Result<Self> {
        let path = path.as_ref();
        fs::create_dir_all(path).map_err(Error::io(path))?;
        let lock = File::options().create(true).append(true).open(path.join(".lock")).map_err(Error::io(path))?;
        lock.try_lock().map_err(|refusal| match refusal {
            TryLockError::WouldBlock => {
                Error::file(path, "another run is writing this folder; wait for it, or choose another --out")
            }
            TryLockError::Error(source) => Error::io(path)(source),
        })?;
        let has = |name: &str| path.join(name).exists();
        let has_run = [Self::MODEL, Self::CHECKPOINT, Self::REPORT, Self::LABEL_CHANGES].into_iter().any(has);
        let refusal = match start {
            Start::Fresh if has_run => Some(
                "a run is here already; choose another --out, carry on with --resume, or replace it with --overwrite",
            ),
            Start::Resume if has_run && !has(Self::CHECKPOINT) => Some(
                "the run here has no checkpoint to resume from; choose another --out, or replace it with --overwrite",
            ),
            _ => None,
        };
        if let Some(refusal) = refusal {
            return Err(Error::file(path, refusal).into());
        }
        // Drafts that a killed run left behind.
        for entry in fs::read_dir(path).map_err(Error::io(path))?.flatten() {
            if entry.file_name().to_string_lossy().starts_with(re_data::files::DRAFT_PREFIX) {
                fs::remove_file(entry.path()).map_err(Error::io(&entry.path()))?;
            }
        }
        Ok(Self { path: path.into(), start, _lock: lock })
    }

    /// The path of one of its files.
    pub fn file(&self, name: &str) -> PathBuf {
        self.path.join(name)
    }
}
