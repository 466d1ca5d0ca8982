//! `burn-re convert`

use std::path::{Path, PathBuf};

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use re_data::convert::{Conversion, Losses, OutputFormat, convert_to_stream};
use re_data::{ConvertOptions, convert};

use crate::failure::Result;
use crate::flags::{InvalidFlag, existing};
use crate::output::{note, print, warn, with_stdout};

#[derive(Args)]
pub struct Convert {
    /// A corpus file, or - for standard input
    file: PathBuf,
    /// The file to write, or - for standard output
    out: PathBuf,
    /// The format to write [default: by OUT's extension]
    #[arg(long, value_name = "FORMAT", value_parser = PossibleValuesParser::new(OutputFormat::NAMES).try_map(|name| name.parse::<OutputFormat>()))]
    to: Option<OutputFormat>,
    /// Go on where the format cannot hold something, and say what was lost
    #[arg(long)]
    lossy: bool,
    /// Replace OUT if it exists
    #[arg(long, visible_alias = "force")]
    overwrite: bool,
    /// Print the counts as one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    invalid: InvalidFlag,
}

impl Convert {
    pub fn run(self) -> Result {
        let options = ConvertOptions {
            format: self.to,
            invalid: self.invalid.rows(),
            losses: if self.lossy { Losses::Allow } else { Losses::Refuse },
            existing: existing(self.overwrite),
        };
        let summary = |conversion: &Conversion| {
            warn(conversion.read.warnings(&self.file).iter().chain(&conversion.warnings));
            format!("Wrote {} rows.", conversion.written)
        };
        if self.out == Path::new("-") {
            return with_stdout(|out| {
                Ok(convert_to_stream(&self.file, out, &options).map(|conversion| note(summary(&conversion)))?)
            });
        }
        let conversion = convert(&self.file, &self.out, &options)?;
        print(self.json, &conversion, summary(&conversion))
    }
}
