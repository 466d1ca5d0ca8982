//! Opening text files, and writing files whole or not at all.

use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Read, Write};
use std::path::{Path, PathBuf};

use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::bufread::MultiGzDecoder;

use crate::convert::Existing;
use crate::{Error, Result};

/// How the name of a file that [`write_atomically`] has not finished starts.
pub const DRAFT_PREFIX: &str = ".partial-";
const BUFFER_BYTES: usize = 1 << 18;

/// Opens a file, or standard input for `-`, and undoes gzip.
pub fn open_bytes(path: &Path) -> Result<Box<dyn BufRead + Send>> {
    let source: Box<dyn Read + Send> = match path == Path::new("-") {
        true => Box::new(io::stdin()),
        false => Box::new(File::open(path).map_err(Error::io(path))?),
    };
    let mut source = BufReader::with_capacity(BUFFER_BYTES, source);
    Ok(match source.fill_buf().map_err(Error::io(path))?.starts_with(&[0x1f, 0x8b]) {
        true => Box::new(BufReader::with_capacity(BUFFER_BYTES, MultiGzDecoder::new(source))),
        false => Box::new(source),
    })
}

/// As [`open_bytes`], and follows a byte order mark. The caller checks that the bytes are UTF-8.
pub fn open_text(path: &Path) -> Result<Box<dyn BufRead + Send>> {
    let text = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(open_bytes(path)?);
    Ok(Box::new(BufReader::with_capacity(BUFFER_BYTES, text)))
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Checks, before a long job, that its result may go to `path`. One of its `inputs` is never replaced.
pub fn check_destination(
    path: &Path,
    inputs: impl IntoIterator<Item = impl AsRef<Path>>,
    existing: Existing,
) -> Result<()> {
    let is_input =
        |file| inputs.into_iter().any(|input| input.as_ref().canonicalize().is_ok_and(|input| input == file));
    let problem = match existing {
        _ if !folder_of(path).is_dir() => "its folder does not exist; create that first",
        _ if path.is_dir() => "this is a folder; name a file",
        _ if path.canonicalize().is_ok_and(is_input) => {
            "this file is also read, and is never replaced; choose another name"
        }
        Existing::Keep if path.symlink_metadata().is_ok() => {
            "the file exists; choose another name, or replace it with --overwrite"
        }
        _ => return Ok(()),
    };
    Err(Error::file(path, problem))
}

/// This program's folder in the user's cache.
pub fn cache_folder() -> Result<PathBuf> {
    let cache = dirs::cache_dir().ok_or_else(|| Error::Value("this user has no cache folder; name a folder".into()))?;
    Ok(cache.join("burn-re"))
}

/// Writes a whole text with [`write_atomically`].
pub fn write_text(path: &Path, text: &str) -> Result<()> {
    write_atomically(path, |out| out.write_all(text.as_bytes()).map_err(Error::io(path)))
}

/// Writes beside `path` and then renames, so that `path` is never seen half-written.
///
/// A file that is replaced keeps its permissions, and a link to one stays a link.
pub fn write_atomically<T>(path: &Path, write: impl FnOnce(&mut (dyn Write + Send)) -> Result<T>) -> Result<T> {
    let earlier = path.metadata().ok();
    if earlier.as_ref().is_some_and(|earlier| !earlier.is_file()) {
        return Err(Error::file(path, "this is a folder, a device or a pipe; name a file"));
    }
    let target = path.canonicalize().unwrap_or_else(|_| path.into());
    let draft = tempfile::Builder::new()
        .prefix(DRAFT_PREFIX)
        .make_in(folder_of(&target), |draft| File::create_new(draft))
        .map_err(Error::io(path))?;
    if let Some(earlier) = earlier {
        // Some file systems have no permissions to set.
        let _ = draft.as_file().set_permissions(earlier.permissions());
    }
    let mut out = BufWriter::with_capacity(BUFFER_BYTES, draft.as_file());
    let written = write(&mut out)?;
    out.flush().and_then(|()| draft.as_file().sync_all()).map_err(Error::io(path))?;
    drop(out);
    draft.persist(&target).map_err(|refusal| Error::io(path)(refusal.error))?;
    Ok(written)
}
