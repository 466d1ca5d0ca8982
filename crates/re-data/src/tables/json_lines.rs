//! Tables with one JSON object a line.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::io::BufRead;
use std::path::Path;

use serde_json::value::RawValue;

use super::read::Rows;
use super::{Layout, Row};
use crate::Error;
use crate::corpus::name_parts;
use crate::formats::json::cause;

/// Whether a file is JSON Lines, by its first bytes or its name. One JSON array is refused.
pub(crate) fn is_json_lines(path: &Path, start: &[u8]) -> crate::Result<bool> {
    match start.trim_ascii_start() {
        [b'[', rest @ ..] if rest.trim_ascii_start().starts_with(b"{") => {
            Err(Error::file(path, "this is one JSON array; give one object a line (jq -c '.[]')"))
        }
        [b'{', rest @ ..] if rest.trim_ascii_start().starts_with(b"\"") => Ok(true),
        _ => Ok(["json", "jsonl", "ndjson"].contains(&&*name_parts(path).1)),
    }
}

pub(super) fn rows<'a>(path: &Path, source: impl BufRead + Send + 'a, layout: Layout) -> Rows<'a> {
    let path = path.to_owned();
    Box::new(source.split(b'\n').zip(1..).filter_map(move |(bytes, line)| match bytes {
        Ok(bytes) if bytes.trim_ascii().is_empty() => None,
        Ok(bytes) => Some(row(&bytes, line, layout).map_err(|problem| Error::line(&path, line, problem))),
        Err(refusal) => Some(Err(Error::io(&path)(refusal))),
    }))
}

fn row(bytes: &[u8], line: u64, layout: Layout) -> Result<Row, String> {
    let object: BTreeMap<String, &RawValue> = serde_json::from_slice(bytes)
        .map_err(|error| format!("{}; give one JSON object a line, in UTF-8", cause(&error)))?;
    let (keys, values): (Vec<_>, Vec<_>) = object.into_iter().unzip();
    let cell = |place: Option<usize>| -> Result<Cow<str>, String> {
        let Some(place) = place else { return Ok("".into()) };
        let json = values[place].get();
        match json.as_bytes()[0] {
            b'"' => serde_json::from_str::<String>(json).map(Cow::from).map_err(|error| cause(&error)),
            b'[' | b'{' => Err(format!("`{}` holds a list or an object; give one value a row", keys[place])),
            b'n' => Ok("".into()),
            // A number keeps its spelling.
            _ => Ok(json.into()),
        }
    };
    Ok(Row::new(line, layout.all_places(&keys)?.into_iter().map(cell).collect::<Result<Vec<_>, _>>()?))
}
