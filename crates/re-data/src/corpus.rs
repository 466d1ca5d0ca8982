//! Finding the files of a corpus in a folder.

use std::fs;
use std::path::{Path, PathBuf};

use crate::{Error, Result};

const EXTENSIONS: [&str; 10] = ["", "txt", "tsv", "tab", "csv", "json", "jsonl", "ndjson", "parquet", "pq"];

/// The files of a corpus.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Corpus {
    /// The training split.
    pub train: PathBuf,
    /// The validation split.
    pub valid: Option<PathBuf>,
    /// The test split.
    pub test: Option<PathBuf>,
    /// The label list.
    pub labels: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Train,
    Valid,
    Test,
    Labels,
}

/// A file's name in lower case without `.gz`, as stem and extension.
pub(crate) fn name_parts(path: &Path) -> (String, String) {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let name = name.strip_suffix(".gz").unwrap_or(&name);
    let (stem, extension) = name.rsplit_once('.').unwrap_or((name, ""));
    (stem.into(), extension.into())
}

impl Role {
    /// The last word of the name decides, so `nyt10_test.txt` is a split and `test_verdicts.tsv` is not.
    fn of(path: &Path) -> Option<Self> {
        let (stem, extension) = name_parts(path);
        if stem.starts_with('.') || stem.starts_with("~$") || !EXTENSIONS.contains(&&*extension) {
            return None;
        }
        let mut words = stem.rsplit(['_', '-', '.', ' ']);
        let last = words.find(|word| !["file", "full", "set", "data"].contains(word))?;
        match last {
            "train" | "training" => Some(Self::Train),
            "valid" | "val" | "dev" | "validation" => Some(Self::Valid),
            "test" | "testing" => Some(Self::Test),
            "rel2id" | "relation2id" | "relations2id" | "label2id" | "id2rel" => Some(Self::Labels),
            "labels" | "relations" if words.next().is_none() => Some(Self::Labels),
            _ => None,
        }
    }

    fn name(self) -> &'static str {
        match self {
            Self::Train => "training split",
            Self::Valid => "validation split",
            Self::Test => "test split",
            Self::Labels => "label list",
        }
    }
}

impl Corpus {
    /// Finds `train.*`, `valid.*`, `test.*` and a label list in a folder. A single file is a corpus with only `train`.
    ///
    /// # Errors
    /// If there is no training split, or two files could be the same part.
    pub fn find(folder: impl AsRef<Path>) -> Result<Self> {
        let folder = folder.as_ref();
        if folder == Path::new("-") || !fs::metadata(folder).map_err(Error::io(folder))?.is_dir() {
            return Ok(Self { train: folder.into(), valid: None, test: None, labels: None });
        }
        let entries = fs::read_dir(folder).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
        let mut files: Vec<PathBuf> = entries.map_err(Error::io(folder))?;
        files.sort();
        let only = |role: Role| {
            let mut found = files.iter().filter(|path| Role::of(path) == Some(role) && !path.is_dir());
            match (found.next(), found.next()) {
                (Some(first), Some(second)) => {
                    let [first, second] = [first, second].map(|path| path.file_name().unwrap_or_default().display());
                    let problem = format!("both {first} and {second} could be the {}; move or rename one", role.name());
                    Err(Error::file(folder, problem))
                }
                (first, _) => Ok(first.cloned()),
            }
        };
        let missing = || Error::file(folder, "the folder has no training split; name it like train.txt or train.jsonl");
        let train = only(Role::Train)?.ok_or_else(missing)?;
        Ok(Self { train, valid: only(Role::Valid)?, test: only(Role::Test)?, labels: only(Role::Labels)? })
    }
}
