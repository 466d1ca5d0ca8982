//! The folder of one training run.

use std::fs::{self, File, TryLockError};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use re_data::Error;
use re_data::files::DRAFT_PREFIX;

use crate::Result;

const LOCK: &str = ".lock";

/// What to do about an earlier run in the same folder.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Start {
    /// Refuse to start.
    #[default]
    Fresh,
    /// Carry on from its checkpoint, if it has one.
    Resume,
    /// Replace it, once the new run has a checkpoint.
    Overwrite,
}

/// A run's folder, locked against other runs for as long as this value lives.
///
/// Its files always belong to one run, and the report is there only if the model beside it is the one reported on.
/// A run that ends before it has written anything leaves no trace.
#[derive(Debug)]
pub struct RunFolder {
    path: PathBuf,
    pub(crate) start: Start,
    /// How many folders were made for it: its own, and then those above.
    made: usize,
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
    /// What a finished run has besides its checkpoint, in the reverse of the order of writing.
    const RESULTS: [&str; 3] = [Self::REPORT, Self::LABEL_CHANGES, Self::MODEL];

    /// Makes the folder if need be, and locks it.
    pub fn open(path: impl AsRef<Path>, start: Start) -> Result<Self> {
        let path = path.as_ref();
        if path.exists() && !path.is_dir() {
            return Err(Error::file(path, "this is a file; give --out a folder for the run").into());
        }
        let made = path.ancestors().take_while(|folder| !folder.as_os_str().is_empty() && !folder.exists()).count();
        fs::create_dir_all(path).map_err(Error::io(path))?;
        let lock = File::options().create(true).append(true).open(path.join(LOCK)).map_err(Error::io(path))?;
        lock.try_lock().map_err(|refusal| match refusal {
            TryLockError::WouldBlock => {
                Error::file(path, "another run is writing this folder; wait for it, or choose another --out")
            }
            TryLockError::Error(source) => Error::io(path)(source),
        })?;
        let folder = Self { path: path.into(), start, made, _lock: lock };
        let refusal = match start {
            Start::Fresh if has_run(path) => Some(
                "a run is here already; choose another --out, carry on with --resume, or replace it with --overwrite",
            ),
            Start::Resume if has_run(path) && !folder.file(Self::CHECKPOINT).exists() => Some(
                "the run here has no checkpoint to resume from; choose another --out, or replace it with --overwrite",
            ),
            _ => None,
        };
        if let Some(refusal) = refusal {
            return Err(Error::file(path, refusal).into());
        }
        // So that a read-only folder is found now, and not after an epoch.
        File::create(folder.file(DRAFT_PREFIX)).map_err(Error::io(path))?;
        remove_drafts(path);
        Ok(folder)
    }

    /// The path of one of its files.
    pub fn file(&self, name: &str) -> PathBuf {
        self.path.join(name)
    }

    /// The tidying that dropping this value does, for a program that may exit without dropping it.
    pub fn tidier(&self) -> impl Fn() + Send + 'static {
        let (path, made) = (self.path.clone(), self.made);
        move || {
            remove_drafts(&path);
            if !has_run(&path) && fs::remove_file(path.join(LOCK)).is_ok() {
                // Only an empty folder can be removed.
                let _ = path.ancestors().take(made).try_for_each(fs::remove_dir);
            }
        }
    }

    /// The model file that a path stands for: itself, or the one in a run's folder.
    pub(crate) fn model_at(path: &Path) -> Result<PathBuf> {
        let model = if path.is_dir() { path.join(Self::MODEL) } else { return Ok(path.into()) };
        let problem = match (model.exists(), path.join(Self::CHECKPOINT).exists()) {
            (true, _) => return Ok(model),
            (false, true) => "the run here has not finished; wait for it, or train again with --resume",
            (false, false) => "this folder has no model.safetensors; give the --out of a run",
        };
        Err(Error::file(path, problem).into())
    }

    /// Has `save` write the checkpoint. The results of a run that is overwritten go once its successor's is whole.
    pub(crate) fn save_checkpoint(&self, save: impl FnOnce(&Path) -> Result<()>) -> Result<()> {
        let checkpoint = self.file(Self::CHECKPOINT);
        if self.start != Start::Overwrite || !Self::RESULTS.iter().any(|name| self.file(name).exists()) {
            return save(&checkpoint);
        }
        let draft = self.file(&format!("{DRAFT_PREFIX}{}", Self::CHECKPOINT));
        save(&draft)?;
        Self::RESULTS.iter().try_for_each(|name| self.remove(name))?;
        Ok(fs::rename(draft, &checkpoint).map_err(Error::io(&checkpoint))?)
    }

    pub(crate) fn remove(&self, name: &str) -> Result<()> {
        match fs::remove_file(self.file(name)) {
            Err(refusal) if refusal.kind() != ErrorKind::NotFound => Err(Error::io(&self.file(name))(refusal).into()),
            _ => Ok(()),
        }
    }
}

impl Drop for RunFolder {
    fn drop(&mut self) {
        self.tidier()();
    }
}

fn has_run(folder: &Path) -> bool {
    RunFolder::RESULTS.into_iter().chain([RunFolder::CHECKPOINT]).any(|name| folder.join(name).exists())
}

/// A draft that stays is in nobody's way, so a refusal is no error.
fn remove_drafts(folder: &Path) {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    for draft in entries.filter(|entry| entry.file_name().to_string_lossy().starts_with(DRAFT_PREFIX)) {
        let _ = fs::remove_file(draft.path());
    }
}
