//! Parquet, through polars.

use std::io::{self, Cursor, Read, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use polars_core::prelude::{Column, DataFrame, DataType, PolarsResult, StringChunked};
use polars_io::prelude::{ParquetReader, ParquetWriter, SerReader};

use super::read::Rows;
use super::write::Values;
use super::{Layout, Row};
use crate::{Error, Result};

pub(super) fn rows(path: &Path, mut source: impl Read, layout: Layout) -> Result<Rows<'static>> {
    let mut bytes = Vec::new();
    source.read_to_end(&mut bytes).map_err(Error::io(path))?;
    // polars panics on some damaged files, and on column types that this build leaves out.
    let columns = catch_unwind(AssertUnwindSafe(|| text_columns(bytes, layout)))
        .unwrap_or_else(|_| Err(unreadable("it is damaged, or a column is neither text nor numbers")))
        .map_err(|problem| Error::file(path, problem))?;
    let height = columns.iter().flatten().next().map_or(0, |column| column.len());
    let row = move |index: usize| {
        let cells = columns.iter().map(|column| column.as_ref().and_then(|column| column.get(index)).unwrap_or(""));
        cells.clone().any(|cell| !cell.trim().is_empty()).then(|| Ok(Row::new(index as u64 + 1, cells)))
    };
    Ok(Box::new((0..height).filter_map(row)))
}

fn unreadable(cause: impl std::fmt::Display) -> String {
    format!("cannot read this Parquet file: {cause}; write it again with text columns, or as CSV")
}

fn text_columns(bytes: Vec<u8>, layout: Layout) -> Result<Vec<Option<StringChunked>>, String> {
    let mut reader = ParquetReader::new(Cursor::new(bytes));
    // Without the writer's Arrow schema, a categorical column is the plain text that the file stores.
    let mut metadata = reader.get_metadata().map_err(unreadable)?.as_ref().clone();
    metadata.key_value_metadata = None;
    reader.set_metadata(metadata.into());
    let names: Vec<String> = reader.schema().map_err(unreadable)?.iter_names().map(|name| name.to_string()).collect();
    let places = layout.all_places(&names)?;
    let wanted = places.iter().flatten().map(|&place| names[place].clone()).collect();
    let frame = reader.with_columns(Some(wanted)).set_rechunk(true).finish().map_err(unreadable)?;
    let as_text = |place: usize| Ok(frame.column(&names[place])?.cast(&DataType::String)?.str()?.clone());
    places.into_iter().map(|place| place.map(as_text).transpose()).collect::<PolarsResult<_>>().map_err(unreadable)
}

pub(super) fn write(columns: &[(String, Values)], out: &mut dyn Write) -> io::Result<()> {
    let columns = columns.iter().map(|(name, values)| match values {
        Values::Text(values) => Column::new(name.into(), values),
        Values::Integer(values) => Column::new(name.into(), values),
        Values::Float(values) => Column::new(name.into(), values),
        Values::Bool(values) => Column::new(name.into(), values),
    });
    let mut frame = DataFrame::new_infer_height(columns.collect()).map_err(io::Error::other)?;
    // Through a buffer, so that a full disk or a closed pipe keeps its own kind of error.
    let mut bytes = Vec::new();
    ParquetWriter::new(&mut bytes).finish(&mut frame).map_err(io::Error::other)?;
    out.write_all(&bytes)
}
