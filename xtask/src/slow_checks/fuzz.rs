//! Ten minutes of `cargo fuzz` on each group of parsers.

use std::fs;

use crate::tools::{Result, cargo, output, run, target_folder};
use crate::workspace;

const LIMITS: [&str; 5] =
    ["-max_total_time=600", "-rss_limit_mb=1024", "-malloc_limit_mb=256", "-timeout=60", "-max_len=4096"];

/// An input that fails is kept in `fuzz/artifacts`, and those that reach new code in `fuzz/corpus`.
pub fn check() -> Result {
    let targets = output(cargo().args(["fuzz", "list"])).map_err(|_| "install cargo-fuzz: cargo install cargo-fuzz")?;
    fs::copy(workspace().join("Cargo.lock"), workspace().join("fuzz/Cargo.lock"))?;
    for target in targets.lines() {
        let folders = ["corpus", "seeds"].map(|folder| workspace().join("fuzz").join(folder).join(target));
        fs::create_dir_all(&folders[0])?;
        // The parsers have no unsafe code, and without a sanitizer stable Rust will do.
        let mut fuzz = cargo();
        fuzz.args(["fuzz", "run", "--sanitizer", "none", "--target-dir"]).arg(target_folder().join("fuzz"));
        run(fuzz.arg(target).args(folders).arg("--").args(LIMITS))?;
    }
    Ok(())
}
