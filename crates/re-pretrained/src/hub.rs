//! Downloading one of a model's files from the Hub into its cache.

use std::path::{Path, PathBuf};

use hf_hub::api::sync::{ApiBuilder, ApiError};

use crate::Progress;

/// Gives nothing while another process is downloading the same file, once hf-hub has waited five seconds for it.
pub(crate) fn download(model: &str, file: &str, progress: Progress) -> Result<Option<PathBuf>, String> {
    let plain_copy = re_data::files::cache_folder().map(|cache| cache.join("models").join(model).join(file));
    if let Some(copy) = plain_copy.as_ref().ok().filter(|copy| copy.is_file()) {
        return Ok(Some(copy.clone()));
    }
    if is_offline() {
        return Err("it is not in the cache, and HF_HUB_OFFLINE forbids a download".into());
    }
    let bytes = Bytes { done: 0, total: 0, progress };
    let repository =
        ApiBuilder::from_env().with_retries(2).build().map_err(|cause| cause.to_string())?.model(model.into());
    match repository.download_with_progress(file, bytes) {
        // Some mirrors leave the Hub's own headers out, and without those a file has no place in its cache.
        Err(ApiError::MissingHeader(_)) => {
            let fetched =
                plain_copy.and_then(|copy| fetch_plainly(&repository.url(file), &copy, progress).map(|()| copy));
            fetched.map(Some).map_err(|cause| cause.to_string())
        }
        Err(ApiError::LockAcquisition(_)) => Ok(None),
        found => found.map(Some).map_err(|cause| format!("{file}: {cause}")),
    }
}

/// As Python's libraries read the variable. hf-hub does not.
fn is_offline() -> bool {
    std::env::var("HF_HUB_OFFLINE").is_ok_and(|value| ["1", "ON", "YES", "TRUE"].contains(&&*value.to_uppercase()))
}

fn fetch_plainly(link: &str, path: &Path, progress: Progress) -> re_data::Result<()> {
    path.parent().map_or(Ok(()), std::fs::create_dir_all).map_err(re_data::Error::io(path))?;
    re_data::download::fetch(link, path, "", |done, total| {
        total.into_iter().for_each(|total| progress(done as usize, total as usize))
    })
}

struct Bytes<'a> {
    done: usize,
    total: usize,
    progress: Progress<'a>,
}

impl hf_hub::api::Progress for Bytes<'_> {
    fn init(&mut self, size: usize, _: &str) {
        (self.done, self.total) = (0, size);
    }

    fn update(&mut self, size: usize) {
        self.done += size;
        (self.progress)(self.done, self.total);
    }

    fn finish(&mut self) {}
}
