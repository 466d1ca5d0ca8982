//! The safetensors file that holds a model or a checkpoint.
//!
//! Its one metadata entry, `burn-re`, is JSON: the format version, the kind of file, a checksum, and the header.
//! `F32` tensors are weights, and `U8` tensors are bytes too large for the header.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use re_data::files::write_atomically;
use re_data::{Error, Result};
use safetensors::tensor::{Metadata, TensorInfo};
use safetensors::{Dtype, SafeTensors};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use xxhash_rust::xxh3::Xxh3;

use super::{Array, Weights};

/// The version of the model and checkpoint formats. Every release opens the files of every earlier version.
pub const FORMAT_VERSION: u32 = 1;
const KEY: &str = "burn-re";

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    Model,
    Checkpoint,
}

#[derive(Deserialize)]
struct Versioned {
    format_version: u32,
}

#[derive(Serialize, Deserialize)]
struct Envelope {
    format_version: u32,
    kind: Kind,
    /// XXH3 of the header and then all the tensors' bytes, in hexadecimal.
    checksum: String,
    header: Box<RawValue>,
}

pub struct Archive<H> {
    pub header: H,
    pub weights: Weights,
    pub blobs: BTreeMap<String, Vec<u8>>,
}

pub fn damaged(path: &Path, problem: impl std::fmt::Display) -> Error {
    Error::file(path, format!("this is not a whole burn-re file ({problem}); copy it again, or train again"))
}

fn checksum<'a>(header: &'a RawValue, data: impl IntoIterator<Item = &'a [u8]>) -> String {
    let mut hasher = Xxh3::new();
    std::iter::once(header.get().as_bytes()).chain(data).for_each(|bytes| hasher.update(bytes));
    format!("{:016x}", hasher.digest())
}

impl<H: Serialize> Archive<H> {
    /// Takes the weights by reference, and streams them: a checkpoint's are several times the model's size.
    pub fn write<'a>(
        path: &Path,
        kind: Kind,
        header: &H,
        weights: impl Iterator<Item = (String, &'a Array)>,
        blobs: &'a BTreeMap<String, Vec<u8>>,
    ) -> Result<()> {
        let floats =
            weights.map(|(name, array)| (name, Dtype::F32, array.shape.clone(), bytemuck::cast_slice(&array.values)));
        let bytes = blobs.iter().map(|(name, bytes)| (name.clone(), Dtype::U8, vec![bytes.len()], &bytes[..]));
        let (mut end, mut infos, mut data) = (0, Vec::new(), Vec::<&[u8]>::new());
        for (name, dtype, shape, bytes) in floats.chain(bytes) {
            infos.push((name, TensorInfo { dtype, shape, data_offsets: (end, end + bytes.len()) }));
            end += bytes.len();
            data.push(bytes);
        }
        let header = serde_json::value::to_raw_value(header).expect("a header is JSON");
        let envelope = Envelope {
            format_version: FORMAT_VERSION,
            kind,
            checksum: checksum(&header, data.iter().copied()),
            header,
        };
        let entry = HashMap::from([(KEY.to_owned(), serde_json::to_string(&envelope).expect("an envelope is JSON"))]);
        let mut index = serde_json::to_vec(&Metadata::new(Some(entry), infos).expect("the offsets follow the shapes"))
            .expect("an index is JSON");
        index.resize(index.len().next_multiple_of(8), b' ');
        let length = (index.len() as u64).to_le_bytes();
        write_atomically(path, |out| {
            [&length[..], &index]
                .iter()
                .chain(&data)
                .try_for_each(|bytes| out.write_all(bytes))
                .map_err(Error::io(path))
        })
    }
}

impl<H: DeserializeOwned> Archive<H> {
    pub fn read(path: &Path, kind: Kind) -> Result<Self> {
        let file = std::fs::read(path).map_err(Error::io(path))?;
        let (index_length, index) = SafeTensors::read_metadata(&file).map_err(|error| damaged(path, error))?;
        let entry = index.metadata().as_ref().and_then(|entries| entries.get(KEY));
        let entry = entry.ok_or_else(|| {
            Error::file(path, "this safetensors file was not written by burn-re; give a run's model.safetensors")
        })?;
        let Versioned { format_version } = serde_json::from_str(entry).map_err(|error| damaged(path, error))?;
        if format_version > FORMAT_VERSION {
            let problem = format!(
                "its format version is {format_version}, and this burn-re reads up to {FORMAT_VERSION}; upgrade burn-re"
            );
            return Err(Error::file(path, problem));
        }
        let envelope: Envelope = serde_json::from_str(entry).map_err(|error| damaged(path, error))?;
        if envelope.kind != kind {
            let problem = format!("this is a {:?}, not a {kind:?}; give the run's folder", envelope.kind);
            return Err(Error::file(path, problem.to_lowercase()));
        }
        let data = &file[size_of::<u64>() + index_length..];
        if checksum(&envelope.header, [data]) != envelope.checksum {
            return Err(damaged(path, "its checksum is wrong"));
        }
        let header = serde_json::from_str(envelope.header.get()).map_err(|error| damaged(path, error))?;
        let mut archive = Self { header, weights: Weights::new(), blobs: BTreeMap::new() };
        for (name, info) in index.tensors() {
            let bytes = &data[info.data_offsets.0..info.data_offsets.1];
            match info.dtype {
                Dtype::F32 => drop(
                    archive
                        .weights
                        .insert(name, Array { shape: info.shape.clone(), values: bytemuck::pod_collect_to_vec(bytes) }),
                ),
                _ => drop(archive.blobs.insert(name, bytes.to_vec())),
            }
        }
        Ok(archive)
    }
}
