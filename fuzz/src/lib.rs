//! What the fuzz targets share.

use std::path::PathBuf;
use std::sync::LazyLock;

use tempfile::TempDir;

/// Writes a file into this process's scratch folder, as the readers take paths.
pub fn file(name: &str, content: &[u8]) -> PathBuf {
    static FOLDER: LazyLock<TempDir> = LazyLock::new(|| {
        // Work stays on the calling thread, so that an input always covers the same code.
        rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global().unwrap();
        tempfile::tempdir().unwrap()
    });
    let path = FOLDER.path().join(name);
    std::fs::write(&path, content).unwrap();
    path
}
