//! OpenNRE's vectors: a NumPy matrix, and beside it a JSON object from each word to its row.

use std::collections::BTreeMap;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use npyz::{NpyFile, Order};

use super::{Claim, WordVectors, check_finite};
use crate::formats::names::quoted;
use crate::lines::read_side_file;
use crate::{Error, Result};

pub(super) const MAGIC: &[u8] = b"\x93NUMPY";
const WORD_LIST: &str = "word2id.json";

/// The matrix that a folder holds, or that a word list belongs to. Any other path is left as it is.
pub(super) fn matrix_of(path: &Path) -> Result<PathBuf> {
    if let Some(prefix) = path.file_name().and_then(|name| name.to_str()?.strip_suffix(WORD_LIST)) {
        return Ok(path.with_file_name(format!("{prefix}mat.npy")));
    }
    if !path.is_dir() {
        return Ok(path.into());
    }
    let files = path.read_dir().map_err(Error::io(path))?.flatten().map(|entry| entry.path());
    let matrices: Vec<_> = files.filter(|file| file.extension().is_some_and(|extension| extension == "npy")).collect();
    <[_; 1]>::try_from(matrices)
        .map(|[only]| only)
        .map_err(|_| Error::file(path, "this is a folder; name a file of vectors"))
}

fn word_list_of(matrix: &Path) -> Result<PathBuf> {
    let name = matrix.file_name().unwrap_or_default().to_string_lossy();
    let stem = name.trim_end_matches(".gz").trim_end_matches(".npy");
    let own = format!("{}_{WORD_LIST}", stem.strip_suffix("_mat").unwrap_or(stem));
    let found = [&own, WORD_LIST].into_iter().map(|name| matrix.with_file_name(name)).find(|path| path.is_file());
    found.ok_or_else(|| Error::file(matrix, format!("the matrix has no word list; put {own} beside it")))
}

/// The header parser allocates, recurses and multiplies as the header says, so it gets only headers of a plain matrix.
fn has_plain_header(start: &[u8]) -> bool {
    let (length, rest) = match start.get(MAGIC.len()..).unwrap_or_default() {
        [1, _, low, high, rest @ ..] | [2 | 3, _, low, high, 0, 0, rest @ ..] => {
            (u16::from_le_bytes([*low, *high]), rest)
        }
        _ => return false,
    };
    rest.get(..length.into()).is_some_and(|header| {
        header.iter().filter(|byte| b"([{,".contains(byte)).count() <= 7
            && header.split(|byte| !byte.is_ascii_digit()).all(|number| number.len() <= 9)
    })
}

fn values(file: NpyFile<impl Read>) -> io::Result<Vec<f32>> {
    let mut values = Vec::new();
    let mut push = |value| values.push(value);
    match file.try_data::<f32>() {
        Ok(mut singles) => singles.try_for_each(|value| value.map(&mut push))?,
        Err(file) => {
            file.data::<f64>().map_err(io::Error::other)?.try_for_each(|value| value.map(|value| push(value as f32)))?
        }
    }
    Ok(values)
}

pub(super) fn read(path: &Path, start: &[u8], rest: impl Read) -> Result<WordVectors> {
    let unreadable = |cause: &dyn std::fmt::Display| {
        Error::file(path, format!("{cause}; save a matrix of float32 or float64 with numpy.save, a row for each word"))
    };
    if !has_plain_header(start) {
        return Err(unreadable(&"the header is not that of a matrix within the limits"));
    }
    let file = NpyFile::new(start.chain(rest)).map_err(|cause| unreadable(&cause))?;
    let &[rows, dimension] = file.shape() else {
        return Err(unreadable(&format!("the array has the shape {:?}", file.shape())));
    };
    let Claim { words: rows, dimension } =
        Claim { words: rows as usize, dimension: dimension as usize }.checked(path)?;
    let [row_step, column_step] = if file.order() == Order::C { [dimension, 1] } else { [1, rows] };

    let list = word_list_of(path)?;
    let ids: BTreeMap<String, usize> = serde_json::from_str(&read_side_file(&list)?)
        .map_err(|cause| Error::file(&list, format!(r#"{cause}; write the list as {{"the": 0, "of": 1}}"#)))?;
    let mut words: Vec<_> = ids.iter().map(|(word, &row)| (row, word)).collect();
    words.sort_unstable();
    let matrix = values(file).map_err(|cause| match cause.kind() {
        io::ErrorKind::UnexpectedEof => Error::file(path, "the matrix is cut short; get the whole file again"),
        _ => unreadable(&cause),
    })?;
    let (mut vectors, mut vector) = (WordVectors { dimension, ..WordVectors::default() }, Vec::new());
    for (row, word) in words {
        if row >= rows {
            let problem =
                format!("{} has row {row}, and the matrix has {rows}; use the list made with it", quoted(word));
            return Err(Error::file(&list, problem));
        }
        vector.clear();
        vector.extend((0..dimension).map(|column| matrix[row * row_step + column * column_step]));
        check_finite(&vector).map_err(|problem| Error::file(path, format!("row {row}: {problem}")))?;
        vectors.push(word, &vector);
    }
    Ok(vectors)
}
