//! Reading a corpus file one mention at a time.

use std::collections::{BTreeSet, VecDeque};
use std::fmt;
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::names::is_doubtful;
use super::{Format, Source, check_mention};
use crate::{Error, Mention, Result};

/// Whether every row must have a label.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Labelled {
    /// A row without one is invalid.
    #[default]
    Required,
    /// A row may have none.
    Optional,
}

/// What happens at a row that cannot be read.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum InvalidRows {
    /// Reading fails.
    #[default]
    Stop,
    /// The row is left out and counted.
    Skip,
}

/// How a corpus file is read.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct ReadOptions {
    /// Whether every row must have a label.
    pub labels: Labelled,
    /// What happens at a row that cannot be read.
    pub invalid: InvalidRows,
    /// Whether [`Dataset::mentions`](crate::Dataset::mentions) is filled.
    pub keep_text: bool,
    /// A label that means "no relation", besides the usual names.
    pub na: Option<String>,
}

impl ReadOptions {
    pub(crate) fn accept(&self, mention: Mention) -> Result<Mention, String> {
        check_mention(&mention)?;
        match self.labels == Labelled::Required && mention.relations.is_empty() {
            true => Err("the row has no relation; give it one, or NA for none".into()),
            false => Ok(mention),
        }
    }
}

/// A row that could not be read.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct BadRow {
    /// Its line, counted from 1.
    pub line: u64,
    /// The cause, then the remedy.
    pub problem: String,
}

impl fmt::Display for BadRow {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "line {}: {}", self.line, self.problem)
    }
}

impl BadRow {
    pub(crate) fn stop(self, path: &Path) -> Error {
        Error::line(path, self.line, format!("{} (--skip-invalid leaves such rows out)", self.problem))
    }
}

/// What reading a file came across.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
pub struct ReadCounts {
    /// Records read without error, repeats included.
    pub records: u64,
    /// Those of them whose sentence was cut.
    pub cut: u64,
    /// Those of them in which an entity's place cuts a word or holds something other than its name.
    pub doubtful: u64,
    /// The line of the first of those.
    pub first_doubtful: Option<u64>,
    /// Records left out.
    pub invalid: u64,
    /// The first of those, up to [`Self::ERRORS_KEPT`].
    pub first_errors: Vec<BadRow>,
}

impl ReadCounts {
    /// How many bad rows are described.
    pub const ERRORS_KEPT: usize = 20;

    /// What a user should be told about the reading of this file: the rows that were left out, cut or in doubt.
    pub fn warnings(&self, path: &Path) -> Vec<String> {
        let (path, mut warnings) = (path.display(), Vec::new());
        if let Some(first) = self.first_errors.first() {
            warnings.push(format!("{path}: {} bad rows were left out; the first is {first}", self.invalid));
        }
        if self.cut > 0 {
            warnings.push(format!("{path}: {} long rows were cut to the words around their entities", self.cut));
        }
        warnings.extend(self.doubt().map(|doubt| format!("{path}: {doubt}")));
        warnings
    }

    pub(crate) fn doubt(&self) -> Option<String> {
        Some(format!(
            "in {} rows an entity's place cuts a word or is not its name (the first is line {}); unless that is meant, \
             correct the names or the offsets",
            self.doubtful, self.first_doubtful?
        ))
    }

    pub(crate) fn admit(&mut self, line: u64, mention: &Mention) {
        self.records += 1;
        if [&mention.head, &mention.tail].into_iter().any(|entity| is_doubtful(&mention.text, entity)) {
            self.doubtful += 1;
            self.first_doubtful.get_or_insert(line);
        }
    }

    pub(crate) fn reject(&mut self, line: u64, problem: String) {
        self.invalid += 1;
        if self.first_errors.len() < Self::ERRORS_KEPT {
            self.first_errors.push(BadRow { line, problem });
        }
    }

    pub(crate) fn add(&mut self, later: Self) {
        self.records += later.records;
        self.cut += later.cut;
        self.doubtful += later.doubtful;
        self.first_doubtful = self.first_doubtful.or(later.first_doubtful);
        self.invalid += later.invalid;
        self.first_errors.extend(later.first_errors);
        self.first_errors.truncate(Self::ERRORS_KEPT);
    }
}

/// The mentions of a corpus file, each with its line. It ends after the first error.
pub struct MentionReader {
    path: PathBuf,
    options: ReadOptions,
    format: Format,
    source: Option<Source>,
    parsed: VecDeque<(u64, Result<Mention, String>)>,
    counts: ReadCounts,
    /// If set, gathers the JSON fields that mentions do not hold.
    pub(crate) unread_fields: Option<BTreeSet<String>>,
}

impl MentionReader {
    /// Opens a corpus file in any format, or standard input for `-`.
    pub fn open(path: impl AsRef<Path>, options: &ReadOptions) -> Result<Self> {
        let path = path.as_ref();
        Ok(Self::new(path, Source::open(path)?, options))
    }

    pub(crate) fn new(path: &Path, source: Source, options: &ReadOptions) -> Self {
        Self {
            path: path.into(),
            options: options.clone(),
            format: source.format,
            source: Some(source),
            parsed: VecDeque::new(),
            counts: ReadCounts::default(),
            unread_fields: None,
        }
    }

    /// The format that the file was found to have.
    pub fn format(&self) -> Format {
        self.format
    }

    /// The records read and left out so far.
    pub fn counts(&self) -> &ReadCounts {
        &self.counts
    }

    fn advance(&mut self) -> Result<Option<(u64, Mention)>> {
        while let Some(source) = &mut self.source {
            let Some((line, parsed)) = self.parsed.pop_front() else {
                let Some(block) = source.next_block()? else { break };
                if let Some(fields) = &mut self.unread_fields {
                    block.note_unread_fields(fields);
                }
                block.parse(|line, parsed| self.parsed.push_back((line, parsed)));
                continue;
            };
            match (parsed.and_then(|mention| self.options.accept(mention)), self.options.invalid) {
                (Ok(mention), _) => {
                    self.counts.admit(line, &mention);
                    return Ok(Some((line, mention)));
                }
                (Err(problem), InvalidRows::Stop) => return Err(BadRow { line, problem }.stop(&self.path)),
                (Err(problem), InvalidRows::Skip) => self.counts.reject(line, problem),
            }
        }
        Ok(None)
    }
}

impl Iterator for MentionReader {
    type Item = Result<(u64, Mention)>;

    fn next(&mut self) -> Option<Self::Item> {
        let item = self.advance().transpose();
        if !matches!(item, Some(Ok(_))) {
            self.source = None;
        }
        item
    }
}
