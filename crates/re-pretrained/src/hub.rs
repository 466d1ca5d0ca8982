//! Downloading one of a model's files from the Hub into its cache.

use std::path::PathBuf;

use hf_hub::api::sync::{ApiBuilder, ApiError};

use crate::Progress;

/// Gives nothing while another process is downloading the same file, once hf-hub has waited five seconds for it.
pub(crate) fn download(model: &str, file: &str, progress: Progress) -> Result<Option<PathBuf>, String> {
    let bytes = Bytes { done: 0, total: 0, progress };
    let hub = ApiBuilder::from_env().with_retries(2).build();
    match hub.and_then(|hub| hub.model(model.into()).download_with_progress(file, bytes)) {
        Err(ApiError::LockAcquisition(_)) => Ok(None),
        found => found.map(Some).map_err(|cause| format!("{file}: {cause}")),
    }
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
