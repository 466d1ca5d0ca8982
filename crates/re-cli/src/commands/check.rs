//! `burn-re check`

use std::path::PathBuf;

use burn_re::Settings;
use clap::Args;
use re_data::{CheckOptions, check};

use crate::failure::{Failure, Result};
use crate::output::print;

#[derive(Args)]
pub struct Check {
    /// A corpus folder, a file, or - for standard input
    path: PathBuf,
    /// Also say how many of the words this file of vectors covers
    #[arg(long, value_name = "FILE")]
    vectors: Option<PathBuf>,
    /// A label that means "no relation", besides the usual ones
    #[arg(long, value_name = "LABEL")]
    na: Option<String>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

impl Check {
    pub fn run(self) -> Result {
        let report = check(
            &self.path,
            &CheckOptions { tokenizer: Settings::default().tokenizer(), na: self.na, vectors: self.vectors },
        )?;
        print(self.json, &report, &report)?;
        match report.invalid() {
            0 => Ok(()),
            bad => Err(Failure::Other(format!(
                "{}: {bad} bad rows; mend them, or train with --skip-invalid",
                self.path.display()
            ))),
        }
    }
}
