//! `burn-re audit`

use std::path::{Path, PathBuf};

use burn_re::train::audit::{self, AuditOptions, Cleaned, Cleaning, Folds, Unsupported};
use clap::Args;
use re_data::files::check_destination;
use re_data::tables::TableFormat;

use crate::failure::{Failure, Result};
use crate::flags::{InvalidFlag, RuntimeFlags, existing, share};
use crate::output::{note, print_list, wants_json_lines, warn};
use crate::progress::notices;

/// How many rows a terminal shows.
const SHOWN: usize = 20;

#[derive(Args)]
pub struct Audit {
    /// A model file, or its run's folder
    model: PathBuf,
    /// A labelled corpus file, or - for standard input
    file: PathBuf,
    /// Train this many models to score the rows that the model was trained on; 0 trains none [default: 5]
    #[arg(long, value_name = "N")]
    folds: Option<usize>,
    /// Write the NA pairs that look like facts to a .csv, .tsv, .jsonl or .parquet table
    #[arg(long, value_name = "FILE")]
    missing: Option<PathBuf>,
    /// Write the corpus without its unsupported rows to a new .jsonl file
    #[arg(long, value_name = "FILE")]
    clean: Option<PathBuf>,
    /// The support that a row needs to stay in that file
    #[arg(long, value_name = "SCORE", value_parser = share, requires = "clean")]
    #[arg(default_value_t = Cleaning::default().min_support)]
    min_support: f32,
    /// Give unsupported rows the suggested label, rather than leave them out
    #[arg(long, requires = "clean")]
    relabel: bool,
    /// Replace those files if they exist; FILE is never replaced
    #[arg(long, visible_alias = "force")]
    overwrite: bool,
    /// Print every row as JSON Lines, even in a terminal
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    invalid: InvalidFlag,
    #[command(flatten)]
    runtime: RuntimeFlags,
}

fn report(cleaned: &Cleaned, path: &Path) {
    let Cleaned { kept, relabelled, dropped, lost_labels, .. } = cleaned;
    if !lost_labels.is_empty() {
        warn([format!("no row of these labels stays: {}; lower --min-support to keep some", lost_labels.join(", "))]);
    }
    note(format_args!("wrote {}: {kept} rows kept, {relabelled} relabelled, {dropped} left out", path.display()));
}

impl Audit {
    pub fn run(self) -> Result {
        let unsupported = if self.relabel { Unsupported::Relabel } else { Unsupported::Drop };
        let cleaning = Cleaning { min_support: self.min_support, unsupported, existing: existing(self.overwrite) };
        self.check_outputs(&cleaning)?;
        let folds = self.folds.map_or(Folds::Auto, |count| if count == 0 { Folds::None } else { Folds::Count(count) });
        let options = AuditOptions { folds, invalid: self.invalid.rows() };
        let audit = self.runtime.load(&self.model)?.audit(&self.file, &options, notices())?;
        // The files come first, as a closed pipe ends the command.
        if let Some(path) = &self.missing {
            audit.missing_table().save(path)?;
        }
        if let Some(path) = &self.clean {
            report(&audit.clean(path, &cleaning)?, path);
        }
        self.print(&audit)
    }

    fn check_outputs(&self, cleaning: &Cleaning) -> Result {
        if let Some(path) = &self.missing {
            if self.clean.as_ref().map(std::path::absolute).transpose()? == Some(std::path::absolute(path)?) {
                return Err(Failure::Usage("--missing and --clean name the same file; give each its own".into()));
            }
            check_destination(path, [&self.file], cleaning.existing)?;
            TableFormat::from_path(path)?;
        }
        Ok(self.clean.iter().try_for_each(|path| cleaning.check(&self.file, path))?)
    }

    fn print(&self, audit: &audit::Audit) -> Result {
        let mut doubted: Vec<_> = audit.rows().filter(|row| row.suggested != row.label && !row.unknown_label).collect();
        if wants_json_lines(self.json) {
            print_list(true, audit.rows())?;
        } else {
            doubted.sort_by(|a, b| a.support.total_cmp(&b.support));
            print_list(false, doubted.iter().take(SHOWN))?;
            note("these are the rows with the least support; --json, a pipe or a file gets them all");
        }
        note(format_args!(
            "of {} rows, {} have another label suggested and {} a label that the model does not know; {} facts seem \
             to be missing from the knowledge base",
            audit.rows().len(),
            doubted.len(),
            audit.rows().filter(|row| row.unknown_label).count(),
            audit.missing_facts().len()
        ));
        Ok(())
    }
}
