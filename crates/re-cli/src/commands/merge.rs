//! `burn-re merge`

use std::path::PathBuf;

use burn_re::train::extraction::merge;
use clap::Args;

use super::extract::FactsOut;
use crate::failure::Result;
use crate::output::note;

#[derive(Args)]
pub struct Merge {
    /// The JSON Lines that `extract` wrote: files, folders, or - for standard input
    #[arg(required = true)]
    shards: Vec<PathBuf>,
    #[command(flatten)]
    out: FactsOut,
}

impl Merge {
    pub fn run(self) -> Result {
        self.out.check(&self.shards)?;
        let facts = merge(&self.shards)?;
        self.out.write(&facts)?;
        note(format_args!("listed {} facts", facts.len()));
        Ok(())
    }
}
