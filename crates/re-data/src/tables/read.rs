//! Streaming the rows of a table of any format.

use std::io::{BufRead, Cursor, Read};
use std::path::{Path, PathBuf};

use csv::StringRecord;

use super::{Layout, delimited, json_lines};
use crate::{Error, Result, files};

/// How much of a file decides its format.
const PROBE_BYTES: u64 = 1 << 20;

pub(super) type Rows<'a> = Box<dyn Iterator<Item = Result<Row>> + Send + 'a>;

/// One row: a cell for each column of the [`Layout`], in its order.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Row {
    /// The line on which the row starts, counted from 1. In Parquet, the row's number.
    pub line: u64,
    cells: StringRecord,
}

impl Row {
    pub(super) fn new(line: u64, cells: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let mut record = StringRecord::with_capacity(64, 4);
        record.extend(cells);
        Self { line, cells: record }
    }

    /// A cell without the spaces around it. Empty where the table has no such column.
    pub fn get(&self, column: usize) -> &str {
        self.raw(column).trim()
    }

    /// As [`Self::get`], with `None` for an empty cell.
    pub fn optional(&self, column: usize) -> Option<&str> {
        Some(self.get(column)).filter(|cell| !cell.is_empty())
    }

    /// A cell with the spaces around it, for text that offsets point into.
    pub fn raw(&self, column: usize) -> &str {
        &self.cells[column]
    }
}

/// The rows of a table. Empty rows are passed over; after an [`Error::Line`], reading can go on.
pub struct TableReader<'a> {
    path: PathBuf,
    layout: Layout,
    rows: Rows<'a>,
}

impl<'a> TableReader<'a> {
    /// Opens a file, gzipped or not, or standard input for `-`. The content decides the format.
    pub fn open(path: &Path, layout: Layout) -> Result<Self> {
        Self::new(path, files::open_text(path)?, layout)
    }

    /// Reads from a stream such as [`files::open_text`] gives. `path` is for messages.
    pub fn new(path: &Path, mut source: impl BufRead + Send + 'a, layout: Layout) -> Result<Self> {
        let mut probe = Vec::new();
        source.by_ref().take(PROBE_BYTES).read_to_end(&mut probe).map_err(Error::io(path))?;
        let whole = Cursor::new(probe.clone()).chain(source);
        let rows = match probe.trim_ascii_start() {
            [] => Box::new(std::iter::empty()),
            [b'P', b'A', b'R', b'1', next, ..] if next.is_ascii_control() => {
                #[cfg(not(feature = "parquet"))]
                return Err(Error::file(path, super::NO_PARQUET));
                #[cfg(feature = "parquet")]
                super::parquet::rows(path, whole, layout)?
            }
            [b'P', b'K', 3, 4, ..] | [0xd0, 0xcf, 0x11, 0xe0, ..] => {
                return Err(Error::file(path, "this is a workbook or a zip archive; save the table as CSV (UTF-8)"));
            }
            _ if json_lines::is_json_lines(path, &probe)? => json_lines::rows(path, whole, layout),
            _ => delimited::rows(path, &probe, whole, layout)?,
        };
        Ok(Self { path: path.into(), layout, rows })
    }
}

impl Iterator for TableReader<'_> {
    type Item = Result<Row>;

    fn next(&mut self) -> Option<Result<Row>> {
        Some(self.rows.next()?.and_then(|row| match self.layout.first_absent(|column| row.get(column).is_empty()) {
            Some(name) => Err(Error::line(&self.path, row.line, format!("no `{name}`; fill it in or remove the row"))),
            None => Ok(row),
        }))
    }
}
