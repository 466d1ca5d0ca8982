//! Finding a model's files in a folder, in the Hugging Face cache, or on the Hub.

use std::path::{Path, PathBuf};

use hf_hub::Cache;

use crate::architecture::Architecture;
#[cfg(feature = "download")]
use crate::hub::download;
use crate::{Error, Progress, Result};

const CONFIG: &str = "config.json";
const TOKENIZER: &str = "tokenizer.json";
const WEIGHTS: &str = "model.safetensors";

/// The files of a model whose architecture is supported.
#[derive(Debug, Clone)]
pub struct ModelFiles {
    pub(crate) architecture: Architecture,
    pub(crate) config: PathBuf,
    pub(crate) tokenizer: PathBuf,
    pub(crate) weights: PathBuf,
}

impl ModelFiles {
    /// Takes `model` as a folder if there is one, and otherwise as a name on the Hub (`HF_ENDPOINT`), whose cache
    /// (`HF_HOME`) is shared with Python's libraries. Cached files need no network, and with `HF_HUB_OFFLINE=1`
    /// nothing else is taken.
    ///
    /// `progress` is given the bytes of the weights, if they have to be downloaded.
    pub fn fetch(model: &str, progress: Progress) -> Result<Self> {
        let find = |file, progress: Progress| match Path::new(model).is_dir() {
            true => in_folder(Path::new(model), file),
            false => on_hub(model, file, progress),
        };
        let config = find(CONFIG, &|_, _| {})?;
        // Refused before its weights are downloaded.
        let architecture = Architecture::read(model, &config)?;
        Ok(Self { architecture, config, tokenizer: find(TOKENIZER, &|_, _| {})?, weights: find(WEIGHTS, progress)? })
    }
}

fn in_folder(folder: &Path, file: &str) -> Result<PathBuf> {
    if !folder.join(file).is_file() {
        let problem = format!(
            "it has no {file}; a model's folder holds {CONFIG}, {TOKENIZER} and {WEIGHTS}, which the \
             `save_pretrained` methods of Python's transformers write"
        );
        return Err(re_data::Error::file(folder, problem).into());
    }
    Ok(folder.join(file))
}

fn is_hub_name(model: &str) -> bool {
    let is_part = |part: &str| {
        part.starts_with(|first: char| first.is_ascii_alphanumeric())
            && part.chars().all(|letter| letter.is_ascii_alphanumeric() || "-_.".contains(letter))
    };
    model.splitn(2, '/').all(is_part)
}

fn on_hub(model: &str, file: &str, progress: Progress) -> Result<PathBuf> {
    let failed = |cause| Error::Fetch {
        model: model.into(),
        cause,
        remedy: "Check the name and the network, or give a folder that holds the model",
    };
    if !is_hub_name(model) {
        return Err(failed("there is no such folder, and it is not a name of the form OWNER/MODEL".into()));
    }
    loop {
        if let Some(cached) = Cache::from_env().model(model.into()).get(file) {
            return Ok(cached);
        }
        if let Some(downloaded) = download(model, file, progress).map_err(failed)? {
            return Ok(downloaded);
        }
    }
}

#[cfg(not(feature = "download"))]
fn download(_: &str, _: &str, _: Progress) -> Result<Option<PathBuf>, String> {
    Err("it is not in the cache, and this build cannot download, as burn-re's feature `download` is off".into())
}
