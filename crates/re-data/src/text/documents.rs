//! Streaming documents from files and folders, in blocks that can be scanned apart.

use std::io::{BufRead, Read};
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::splitting::{Sentences, late_end};
use crate::corpus::name_parts;
use crate::lines::{BLOCK_BYTES, LineBlocks, Lines, NOT_UTF8, read_more};
use crate::tables::{Column, Header, Layout, TableReader, is_json_lines};
use crate::{Error, Result, files};

/// What is read from a folder. Tables are not, as the knowledge base often lies beside the text.
const TEXT_EXTENSIONS: [&str; 7] = ["", "txt", "text", "md", "json", "jsonl", "ndjson"];
const TABLE_EXTENSIONS: [&str; 4] = ["csv", "tsv", "parquet", "pq"];
const TABLE: Layout = Layout {
    columns: &[
        Column::required("text", &["content", "contents", "body", "sentence"]),
        Column::optional("id", &["doc id", "document id", "document"]),
    ],
    header: Header::Required,
};

/// The files to read text from, in a fixed order.
#[derive(Debug, Clone)]
pub struct Documents {
    files: Vec<PathBuf>,
    passed_over: Vec<PathBuf>,
}

impl Documents {
    /// Lists files, folders at any depth, and `-` for standard input. Nothing is read yet.
    ///
    /// A plain file is one document, whose id is its path. JSON Lines and tables have one in each row: a `text` and,
    /// if they like, an `id` (or else `path:line`). Any of them may be gzipped.
    pub fn find(paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<Self> {
        let mut documents = Self { files: Vec::new(), passed_over: Vec::new() };
        for path in paths {
            let path = path.as_ref();
            match path != Path::new("-") && path.metadata().map_err(Error::io(path))?.is_dir() {
                true => documents.add_folder(path)?,
                false => documents.files.push(path.into()),
            }
        }
        Ok(documents)
    }

    fn add_folder(&mut self, folder: &Path) -> Result<()> {
        let before = self.files.len();
        let entries = WalkDir::new(folder).follow_links(true).sort_by_file_name().min_depth(1).into_iter();
        for entry in entries.filter_entry(|entry| !entry.file_name().as_encoded_bytes().starts_with(b".")) {
            let entry = entry.map_err(|error| Error::file(folder, error.to_string()))?;
            if entry.file_type().is_file() && TEXT_EXTENSIONS.contains(&&*name_parts(entry.path()).1) {
                self.files.push(entry.into_path());
            } else if !entry.file_type().is_dir() {
                self.passed_over.push(entry.into_path());
            }
        }
        match self.files.len() == before {
            true => {
                Err(Error::file(folder, "the folder has no .txt, .md or .jsonl files; name other files one by one"))
            }
            false => Ok(()),
        }
    }

    /// The files that will be read.
    pub fn files(&self) -> &[PathBuf] {
        &self.files
    }

    /// The files in the folders that do not look like text by their names.
    pub fn passed_over(&self) -> &[PathBuf] {
        &self.passed_over
    }

    pub(super) fn blocks(&self, sentences: Sentences) -> Blocks<'_> {
        Blocks { files: self.files.iter(), open: None, sentences }
    }
}

/// A part of one file.
pub(super) enum Part<'a> {
    /// Whole sentences of a document, after its first `start` characters.
    Text { id: String, start: u64, text: String },
    /// JSON Lines, which are parsed by whichever thread scans them.
    Records(&'a Path, Lines),
}

enum Reader {
    Plain(PlainText),
    Records(LineBlocks),
    Table(TableReader<'static>),
}

pub(super) struct Blocks<'a> {
    files: std::slice::Iter<'a, PathBuf>,
    open: Option<(&'a Path, Reader)>,
    sentences: Sentences,
}

impl<'a> Blocks<'a> {
    /// About [`BLOCK_BYTES`] of text, from as many files as that takes.
    pub fn next_block(&mut self) -> Result<Option<Vec<Part<'a>>>> {
        let (mut block, mut bytes) = (Vec::new(), 0);
        while bytes < BLOCK_BYTES / 2
            && let Some(part) = self.next_part()?
        {
            bytes += match &part {
                Part::Text { id, text, .. } => id.len() + text.len(),
                Part::Records(_, lines) => lines.bytes.len(),
            };
            block.push(part);
        }
        Ok((!block.is_empty()).then_some(block))
    }

    fn next_part(&mut self) -> Result<Option<Part<'a>>> {
        loop {
            let part = match &mut self.open {
                None => None,
                Some((path, Reader::Plain(plain))) => plain.next_part(path, self.sentences)?,
                Some((path, Reader::Records(blocks))) => blocks.next_block()?.map(|lines| Part::Records(path, lines)),
                Some((path, Reader::Table(rows))) => rows.next().transpose()?.map(|row| Part::Text {
                    id: row.optional(1).map_or_else(|| row_id(path, row.line), String::from),
                    start: 0,
                    text: row.raw(0).into(),
                }),
            };
            if part.is_some() {
                return Ok(part);
            }
            let Some(path) = self.files.next() else { return Ok(None) };
            self.open = Some((path, open(path)?));
        }
    }
}

pub(super) fn row_id(path: &Path, line: u64) -> String {
    format!("{}:{line}", path.display())
}

fn open(path: &Path) -> Result<Reader> {
    if TABLE_EXTENSIONS.contains(&&*name_parts(path).1) {
        return Ok(Reader::Table(TableReader::open(path, TABLE)?));
    }
    let (mut source, mut start) = (files::open_text(path)?, Vec::new());
    source.by_ref().take(4096).read_to_end(&mut start).map_err(Error::io(path))?;
    Ok(match is_json_lines(path, &start)? {
        true => Reader::Records(LineBlocks::new(path, start, Box::new(source))),
        false => Reader::Plain(PlainText { source, pending: start, characters: 0, line: 1 }),
    })
}

struct PlainText {
    source: Box<dyn BufRead + Send>,
    pending: Vec<u8>,
    characters: u64,
    line: u64,
}

impl PlainText {
    fn next_part(&mut self, path: &Path, sentences: Sentences) -> Result<Option<Part<'static>>> {
        let mut bytes = std::mem::take(&mut self.pending);
        let is_last = read_more(path, &mut self.source, &mut bytes)? < BLOCK_BYTES;
        if bytes.is_empty() {
            return Ok(None);
        }
        // The last character may not be whole yet.
        let last_character = bytes.iter().rposition(|byte| byte & 0xc0 != 0x80).filter(|_| !is_last);
        let unfinished = bytes.split_off(last_character.unwrap_or(bytes.len()));
        let line_breaks = |bytes: &[u8]| memchr::memchr_iter(b'\n', bytes).count() as u64;
        let mut text = String::from_utf8(bytes).map_err(|error| {
            Error::line(path, self.line + line_breaks(&error.as_bytes()[..error.utf8_error().valid_up_to()]), NOT_UTF8)
        })?;
        if !is_last {
            self.pending = text.split_off(late_end(&text, sentences)).into_bytes();
            self.pending.extend(unfinished);
        }
        let start = self.characters;
        self.characters += text.chars().count() as u64;
        self.line += line_breaks(text.as_bytes());
        Ok(Some(Part::Text { id: path.display().to_string(), start, text }))
    }
}
