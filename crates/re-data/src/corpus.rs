//! Finding the files of a corpus in a folder.

use std::fs;
use std::path::{Path, PathBuf};

use crate::{Error, Result};

const EXTENSIONS: [&str; 10] = ["", "txt", "tsv", "tab", "csv", "json", "jsonl", "ndjson", "parquet", "pq"];
const BETWEEN_WORDS: [char; 4] = ['_', '-', '.', ' '];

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

/// A file's name in lower case without its extension, if it could be part of a corpus.
fn stem(path: &Path) -> Option<String> {
    let (stem, extension) = name_parts(path);
    let is_data = !stem.starts_with('.') && !stem.starts_with("~$") && EXTENSIONS.contains(&&*extension);
    (is_data && !path.is_dir()).then_some(stem)
}

/// Whether a file would rival a `train.jsonl` beside it.
pub(crate) fn ends_in_train(path: &Path) -> bool {
    Role::by_last_word(path) == Some(Role::Train)
}

fn files_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let entries = fs::read_dir(folder).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut files: Vec<PathBuf> = entries.map_err(Error::io(folder))?;
    files.sort();
    Ok(files)
}

impl Role {
    fn of_split(word: &str) -> Option<Self> {
        match word {
            "train" | "training" => Some(Self::Train),
            "valid" | "val" | "dev" | "validation" => Some(Self::Valid),
            "test" | "testing" => Some(Self::Test),
            _ => None,
        }
    }

    /// `nyt10_test.txt` is a split and `test_verdicts.tsv` is not.
    fn by_last_word(path: &Path) -> Option<Self> {
        let stem = stem(path)?;
        let mut words = stem.rsplit(BETWEEN_WORDS);
        match words.find(|word| !["file", "full", "set", "data"].contains(word))? {
            "rel2id" | "relation2id" | "relations2id" | "label2id" | "id2rel" => Some(Self::Labels),
            "labels" | "relations" if words.next().is_none() => Some(Self::Labels),
            last => Self::of_split(last),
        }
    }

    /// The split that a name such as `train_wiki.json` begins with, and the rest of it.
    fn by_first_word(path: &Path) -> Option<(Self, String)> {
        let stem = stem(path)?;
        let (first, rest) = stem.split_once(BETWEEN_WORDS)?;
        Some((Self::of_split(first)?, rest.into()))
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
    /// The last word of a name gives its role. If no name ends in `train`, one that begins so is taken, with the splits
    /// whose names go on in the same way.
    ///
    /// # Errors
    /// If there is no training split, or two files could be the same part.
    pub fn find(folder: impl AsRef<Path>) -> Result<Self> {
        let folder = folder.as_ref();
        if folder == Path::new("-") || !fs::metadata(folder).map_err(Error::io(folder))?.is_dir() {
            return Ok(Self { train: folder.into(), valid: None, test: None, labels: None });
        }
        let files = files_in(folder)?;
        let only = |role: Role, has_role: &dyn Fn(&Path) -> bool| {
            let mut found = files.iter().filter(|path| has_role(path));
            match (found.next(), found.next()) {
                (Some(first), Some(second)) => {
                    let [first, second] = [first, second].map(|path| path.file_name().unwrap_or_default().display());
                    let problem = format!("both {first} and {second} could be the {}; move or rename one", role.name());
                    Err(Error::file(folder, problem))
                }
                (first, _) => Ok(first.cloned()),
            }
        };
        let ending_in = |role| only(role, &|path| Role::by_last_word(path) == Some(role));
        let (train, shared_rest) = match ending_in(Role::Train)? {
            Some(train) => (train, None),
            None => {
                let missing = "the folder has no training split; name it like train.txt or train.jsonl";
                let train = only(Role::Train, &|path| matches!(Role::by_first_word(path), Some((Role::Train, _))))?;
                let train = train.ok_or_else(|| Error::file(folder, missing))?;
                let rest = Role::by_first_word(&train).map(|(_, rest)| rest);
                (train, rest)
            }
        };
        let split = |role| match (ending_in(role)?, &shared_rest) {
            (None, Some(rest)) => only(role, &|path| Role::by_first_word(path) == Some((role, rest.clone()))),
            (found, _) => Ok(found),
        };
        Ok(Self { train, valid: split(Role::Valid)?, test: split(Role::Test)?, labels: ending_in(Role::Labels)? })
    }

    /// For each split that is missing, a line on the first file of the corpus's folder that might have been meant as it.
    pub fn warnings(&self, folder: impl AsRef<Path>) -> Vec<String> {
        let files = files_in(folder.as_ref()).unwrap_or_default();
        let warning = |(role, found, example): (Role, &Option<PathBuf>, &str)| {
            let has_word = |stem: String| stem.split(BETWEEN_WORDS).any(|word| Role::of_split(word) == Some(role));
            let mut unused = files.iter().filter(|path| found.is_none() && Role::by_last_word(path).is_none());
            let path = unused.find(|path| **path != self.train && stem(path).is_some_and(has_word))?;
            Some(format!("{} is not used; if it is the {}, name it like {example}", path.display(), role.name()))
        };
        let splits = [(Role::Valid, &self.valid, "valid.txt"), (Role::Test, &self.test, "test.txt")];
        splits.into_iter().filter_map(warning).collect()
    }
}
