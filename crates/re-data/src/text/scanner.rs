//! Documents → sentences with entities, in parallel and in order.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::Serialize;

use super::documents::{Part, row_id};
use super::names::{Ending, NameFinder};
use super::{Documents, LetterCase, Sentence, Sentences, SharedNames, Source, Spot, record};
use crate::lines::{is_blank, utf8};
use crate::pipeline::in_order;
use crate::{Entities, Entity, Error, Lexicon, Result, limits};

/// How sentences and names are found.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ScanOptions {
    /// How text is parted into sentences.
    pub sentences: Sentences,
    /// Whether letter case tells names apart.
    pub case: LetterCase,
    /// What to do with a name that several entities have.
    pub shared_names: SharedNames,
    /// Names not to look for.
    pub skipped_names: Vec<String>,
    /// A sentence with more names than this is left out and counted, as its pairs grow with their square.
    pub max_names: usize,
}

impl Default for ScanOptions {
    fn default() -> Self {
        let (sentences, case, shared_names) = Default::default();
        Self { sentences, case, shared_names, skipped_names: Vec::new(), max_names: 64 }
    }
}

/// What a scan met, and what it left out.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
pub struct ScanCounts {
    /// Documents read.
    pub documents: u64,
    /// Those that brought their own spans.
    pub tagged_documents: u64,
    /// The text of them all, in bytes.
    pub bytes: u64,
    /// Their sentences.
    pub sentences: u64,
    /// Occurrences of entities in the sentences that were kept.
    pub matches: u64,
    /// How often a sentence was cut at [`limits::SENTENCE_BYTES`].
    pub cut_sentences: u64,
    /// Sentences left out for having more than [`ScanOptions::max_names`].
    pub crowded_sentences: u64,
    /// The document and the character at which the first of those starts.
    pub first_crowded: Option<(String, u64)>,
    /// Each name that several entities have, and how often it was left out.
    pub shared_names: BTreeMap<String, u64>,
    /// Files in the folders that do not look like text.
    pub files_passed_over: Vec<String>,
}

impl ScanCounts {
    fn add(&mut self, other: Self) {
        self.documents += other.documents;
        self.tagged_documents += other.tagged_documents;
        self.bytes += other.bytes;
        self.sentences += other.sentences;
        self.matches += other.matches;
        self.cut_sentences += other.cut_sentences;
        self.crowded_sentences += other.crowded_sentences;
        self.first_crowded = self.first_crowded.take().or(other.first_crowded);
        for (name, count) in other.shared_names {
            *self.shared_names.entry(name).or_default() += count;
        }
    }

    /// One line for each kind of thing that was left out, with its remedy.
    pub fn warnings(&self) -> Vec<String> {
        let mut warnings = Vec::new();
        if let Some((document, character)) = &self.first_crowded {
            warnings.push(format!(
                "sentences left out for having too many names: {} (the first is in {document}, at character \
                 {character}); raise --max-names to keep them",
                self.crowded_sentences
            ));
        }
        if self.cut_sentences > 0 {
            warnings.push(format!(
                "sentences cut at {} bytes, which loses the pairs across the cut: {}; if each line is a sentence, \
                 pass --line-per-sentence",
                limits::SENTENCE_BYTES,
                self.cut_sentences
            ));
        }
        if !self.shared_names.is_empty() {
            let mut names: Vec<_> = self.shared_names.iter().collect();
            names.sort_by_key(|&(_, count)| Reverse(count));
            let examples: Vec<_> = names.iter().take(5).map(|(name, count)| format!("{name:?} × {count}")).collect();
            warnings.push(format!(
                "names left out because several entities have them: {} ({}); give each to one entity, or pass \
                 --shared-names first",
                names.len(),
                examples.join(", ")
            ));
        }
        if let Some(first) = self.files_passed_over.first() {
            let count = self.files_passed_over.len();
            warnings.push(format!("files passed over as not text: {count} (such as {first}); name one to read it"));
        }
        warnings
    }
}

/// Finds sentences, and a set of entities in them.
pub struct Scanner<'a> {
    entities: &'a Entities,
    finder: NameFinder<'a>,
    options: ScanOptions,
}

/// Some whole sentences of a document.
struct Passage<'a> {
    document: &'a str,
    start: u64,
    text: &'a str,
    tags: Option<&'a [Entity]>,
}

impl<'a> Scanner<'a> {
    /// Indexes the names. `entities` may be empty if every document brings its own spans.
    pub fn new(entities: &'a Entities, options: ScanOptions) -> Self {
        Self { entities, finder: NameFinder::new(entities, &options), options }
    }

    /// Calls `visit` with each sentence of `text` that has an entity.
    pub fn scan(&self, document: &str, text: &str, mut visit: impl FnMut(&Sentence)) -> ScanCounts {
        let mut counts = ScanCounts::default();
        self.scan_passage(&Passage { document, start: 0, text, tags: None }, &mut counts, &mut visit);
        counts
    }

    /// Streams documents on all threads. `gather` adds each sentence that has an entity to the batch of its block of
    /// about a megabyte; `merge` gets the batches in the order of the text, with the counts so far.
    pub fn run<B: Default + Send>(
        &self,
        documents: &Documents,
        gather: impl Fn(&mut B, &Sentence) + Sync,
        mut merge: impl FnMut(B, &ScanCounts) -> Result<()> + Send,
    ) -> Result<ScanCounts> {
        let files_passed_over = documents.passed_over().iter().map(|path| path.display().to_string()).collect();
        let mut total = ScanCounts { files_passed_over, ..ScanCounts::default() };
        let mut blocks = documents.blocks(self.options.sentences);
        let scan_block = |block: Vec<Part>| -> Result<(B, ScanCounts)> {
            let (mut batch, mut counts) = Default::default();
            for part in &block {
                self.scan_part(part, &mut counts, &mut |sentence| gather(&mut batch, sentence))?;
            }
            Ok((batch, counts))
        };
        let merge_block = |scanned: Result<(B, ScanCounts)>| {
            let (batch, counts) = scanned?;
            total.add(counts);
            merge(batch, &total)
        };
        in_order(|| blocks.next_block(), scan_block, merge_block)?;
        Ok(total)
    }

    /// The names, by the numbers that [`Source::Name`] has.
    pub(crate) fn names(&self) -> &[&'a str] {
        &self.finder.names
    }

    fn scan_part(&self, part: &Part, counts: &mut ScanCounts, visit: &mut dyn FnMut(&Sentence)) -> Result<()> {
        match part {
            Part::Text { id, start, text } => {
                self.scan_passage(&Passage { document: id, start: *start, text, tags: None }, counts, visit);
            }
            Part::Records(path, lines) => {
                for (line, bytes) in lines.iter().filter(|(_, bytes)| !is_blank(bytes)) {
                    let parsed = utf8(bytes).and_then(record::parse);
                    let record::Document { id, text, tags } =
                        parsed.map_err(|problem| Error::line(path, line, problem))?;
                    let document = &id.unwrap_or_else(|| row_id(path, line));
                    self.scan_passage(
                        &Passage { document, start: 0, text: &text, tags: tags.as_deref() },
                        counts,
                        visit,
                    );
                }
            }
        }
        Ok(())
    }

    fn scan_passage(&self, passage: &Passage, counts: &mut ScanCounts, visit: &mut dyn FnMut(&Sentence)) {
        let &Passage { document, mut start, text, tags } = passage;
        counts.documents += u64::from(start == 0);
        counts.tagged_documents += u64::from(tags.is_some());
        counts.bytes += text.len() as u64;
        let found = match tags {
            Some(tags) => self.tagged_spots(tags),
            None => self.named_spots(text, counts),
        };
        let (mut rest, mut spots, mut counted) = (&found[..], Vec::new(), 0);
        for piece in self.options.sentences.split(text, found.iter().map(|spot| spot.span.clone())) {
            counts.sentences += 1;
            counts.cut_sentences += u64::from(piece.is_cut);
            let own;
            (own, rest) = rest.split_at(rest.iter().take_while(|spot| spot.span.start < piece.span.end).count());
            if own.is_empty() {
                continue;
            }
            let origin = piece.span.start;
            start += text[std::mem::replace(&mut counted, origin)..origin].chars().count() as u64;
            if own.len() > self.options.max_names {
                counts.crowded_sentences += 1;
                counts.first_crowded.get_or_insert_with(|| (document.into(), start));
                continue;
            }
            counts.matches += own.len() as u64;
            spots.clear();
            spots.extend(
                own.iter().map(|spot| Spot { span: spot.span.start - origin..spot.span.end - origin, ..*spot }),
            );
            let (text, tags) = (&text[piece.span], tags.unwrap_or_default());
            visit(&Sentence { document, start, text, spots: &spots, tags, entities: self.entities });
        }
    }

    fn named_spots(&self, text: &str, counts: &mut ScanCounts) -> Vec<Spot> {
        let mut spots = Vec::new();
        self.finder.find(text, |span, node| match node.ending {
            Ending::SharedName => *counts.shared_names.entry(self.names()[node.name as usize].into()).or_default() += 1,
            _ => spots.push(Spot { span, entity: node.entity, source: Source::Name(node.name) }),
        });
        spots
    }

    fn tagged_spots(&self, tags: &[Entity]) -> Vec<Spot> {
        let mut unlisted = Lexicon::default();
        let spot = |(tag, number): (&Entity, u32)| {
            let by_name = || self.entities.find(&tag.name).or_else(|| self.finder.entity_named(&tag.name));
            // A tagger's id that the list lacks means another entity, unless the list has only names.
            let listed = match &tag.id {
                Some(id) => {
                    self.entities.find(id).or_else(|| by_name().filter(|&entity| self.entities.has_no_id(entity)))
                }
                None => by_name(),
            };
            let entity = listed.unwrap_or_else(|| self.entities.len() as u32 + unlisted.intern(tag.key()));
            Spot { span: tag.span.clone(), entity, source: Source::Tag(number) }
        };
        tags.iter().zip(0..).map(spot).collect()
    }
}
