//! Flags of the commands that read raw text.

use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};
use re_data::text::{Documents, LetterCase, ScanOptions, Sentences, SharedNames};
use re_data::{Entities, KnowledgeBase};

use crate::failure::{Failure, Result};
use crate::progress::bar;

#[derive(Clone, Copy, ValueEnum)]
enum Shared {
    Skip,
    First,
}

#[derive(Args)]
#[command(next_help_heading = "Text and names")]
pub struct TextFlags {
    /// Plain files, JSON Lines or folders, gzipped or not, or - for standard input
    #[arg(long, value_name = "PATH", required = true, num_args = 1..)]
    text: Vec<PathBuf>,
    /// One name a line, or a table of name and, if you like, id and type
    #[arg(long, value_name = "FILE")]
    entities: Option<PathBuf>,
    /// A table of entity and alias
    #[arg(long, value_name = "FILE")]
    aliases: Option<PathBuf>,
    /// A table of entity and type, or a JSON object
    #[arg(long, value_name = "FILE")]
    types: Option<PathBuf>,
    /// Find names in any letter case
    #[arg(long)]
    ignore_case: bool,
    /// Take each line for exactly one sentence
    #[arg(long)]
    line_per_sentence: bool,
    /// Leave out a name that several entities have, or give it to the first
    #[arg(long, value_enum, value_name = "RULE", default_value = "skip", ignore_case = true)]
    shared_names: Shared,
    /// A name not to look for, such as an ordinary word; may be repeated
    #[arg(long, value_name = "NAME")]
    skip_name: Vec<String>,
    /// Leave out, and count, the sentences with more names than this
    #[arg(long, value_name = "N", default_value_t = ScanOptions::default().max_names)]
    max_names: usize,
}

impl TextFlags {
    /// `kb` is the command's other input, if it has one.
    pub fn documents(&self, kb: Option<&Path>) -> Result<Documents> {
        let inputs = self.text.iter().map(PathBuf::as_path).chain(self.tables()).chain(kb);
        if inputs.filter(|path| *path == Path::new("-")).count() > 1 {
            return Err(Failure::Usage("standard input can be read only once; give - for one input".into()));
        }
        Ok(Documents::find(&self.text)?)
    }

    pub fn tables(&self) -> impl Iterator<Item = &Path> {
        [&self.entities, &self.aliases, &self.types].into_iter().flatten().map(PathBuf::as_path)
    }

    pub fn scan(&self) -> ScanOptions {
        ScanOptions {
            sentences: if self.line_per_sentence { Sentences::Lines } else { Sentences::Punctuated },
            case: if self.ignore_case { LetterCase::Ignore } else { LetterCase::Exact },
            shared_names: match self.shared_names {
                Shared::Skip => SharedNames::Skip,
                Shared::First => SharedNames::First,
            },
            skipped_names: self.skip_name.clone(),
            max_names: self.max_names,
        }
    }

    fn listed(&self) -> Result<Entities> {
        Ok(self.entities.as_ref().map(Entities::read).transpose()?.unwrap_or_default())
    }

    fn describe(&self, entities: &mut Entities) -> Result {
        self.aliases.iter().try_for_each(|path| entities.read_aliases(path))?;
        Ok(self.types.iter().try_for_each(|path| entities.read_types(path))?)
    }

    /// The entities of these flags alone. There may be none.
    pub fn entities(&self) -> Result<Entities> {
        let mut entities = self.listed()?;
        self.describe(&mut entities).map(|()| entities)
    }

    pub fn knowledge_base(&self, path: &Path) -> Result<KnowledgeBase> {
        let mut kb = KnowledgeBase::read(path, self.listed()?)?;
        self.describe(kb.entities_mut()).map(|()| kb)
    }
}

/// Shows, in a terminal, how many bytes of text have been read.
pub fn text_progress() -> impl FnMut(u64) + Send {
    let bar = bar("{spinner} {decimal_bytes} of text, {decimal_bytes_per_sec}");
    move |bytes| bar.set_position(bytes)
}
