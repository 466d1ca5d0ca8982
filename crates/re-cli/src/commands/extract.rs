//! `burn-re extract`

use std::path::{Path, PathBuf};

use burn_re::train::extraction::{ExtractOptions, ExtractedFact, Extraction, Names, save};
use clap::Args;
use re_data::files::check_destination;
use re_data::tables::TableFormat;

use crate::failure::Result;
use crate::flags::{RuntimeFlags, existing, share};
use crate::output::{note, print_list, warn};
use crate::text_flags::{TextFlags, text_progress};

/// Where facts go.
#[derive(Args)]
pub struct FactsOut {
    /// Write a .jsonl, .csv, .tsv or .parquet file [default: standard output]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Replace that file if it exists
    #[arg(long, visible_alias = "force")]
    overwrite: bool,
    /// Print JSON Lines, even in a terminal
    #[arg(long)]
    json: bool,
}

impl FactsOut {
    fn file(&self) -> Option<&Path> {
        self.out.as_deref().filter(|path| *path != Path::new("-"))
    }

    /// Fails before the work, if writing would fail after it.
    pub fn check(&self, inputs: impl IntoIterator<Item = impl AsRef<Path>>) -> Result {
        let Some(path) = self.file() else { return Ok(()) };
        check_destination(path, inputs, existing(self.overwrite))?;
        Ok(TableFormat::from_path(path).map(drop)?)
    }

    pub fn write(&self, facts: &[ExtractedFact]) -> Result {
        match self.file() {
            Some(path) => Ok(save(facts, path)?),
            None => print_list(self.json, facts),
        }
    }
}

#[derive(Args)]
pub struct Extract {
    /// A model file, or its run's folder
    model: PathBuf,
    /// A table of known facts, which are marked; its entities are looked for too
    #[arg(long, value_name = "FILE")]
    kb: Option<PathBuf>,
    /// Leave out the facts that --kb has
    #[arg(long, requires = "kb")]
    new_only: bool,
    /// The lowest score listed [default: the model's, which had the best F1 on validation pairs]
    #[arg(long, value_name = "SCORE", value_parser = share)]
    threshold: Option<f32>,
    /// The most sentences given for a fact
    #[arg(long, value_name = "N", default_value_t = ExtractOptions::default().evidence)]
    evidence: usize,
    /// The most significant words given for a sentence
    #[arg(long, value_name = "N", default_value_t = ExtractOptions::default().words)]
    words: usize,
    #[command(flatten)]
    out: FactsOut,
    #[command(flatten)]
    text: TextFlags,
    #[command(flatten)]
    runtime: RuntimeFlags,
}

impl Extract {
    pub fn run(self) -> Result {
        let documents = self.text.documents(self.kb.as_deref())?;
        self.out.check(
            documents.files().iter().map(PathBuf::as_path).chain(self.text.tables()).chain(self.kb.as_deref()),
        )?;
        let extractor = self.runtime.load(&self.model)?;
        let (kb, entities);
        let names = match &self.kb {
            Some(path) => {
                kb = self.text.knowledge_base(path)?;
                if self.new_only { Names::NewOnly(&kb) } else { Names::MarkKnown(&kb) }
            }
            None => {
                entities = self.text.entities()?;
                if entities.is_empty() { Names::Tagged } else { Names::Listed(&entities) }
            }
        };
        let Self { threshold, evidence, words, .. } = self;
        let options = ExtractOptions { scan: self.text.scan(), threshold, evidence, words };
        let extraction = extractor.extract(&documents, names, &options, text_progress())?;
        warn(&extraction.warnings);
        self.out.write(&extraction.facts)?;
        note(self.summary(&extraction));
        Ok(())
    }

    fn summary(&self, extraction: &Extraction) -> String {
        let Extraction { facts, known, threshold, candidates, text, .. } = extraction;
        let known = match (&self.kb, self.new_only) {
            (None, _) => String::new(),
            (_, true) => format!("; {known} known facts were left out"),
            (_, false) => format!("; {known} of them are known"),
        };
        format!(
            "listed {} facts with a score of {threshold:.3} or more, from {candidates} candidates in {} sentences{known}",
            facts.len(),
            text.sentences
        )
    }
}
