//! The temporary file in which sentences wait between the two passes.

use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};

use crate::text::{Source, Spot};
use crate::{Error, Result};

/// A page closes when its rows would take about this many bytes, so that crowded sentences cannot swell it.
const PAGE_OUTPUT_BYTES: usize = 4 << 20;
/// About what a row takes beside its sentence.
const ROW_BYTES: usize = 150;

/// Some sentences with their entities.
#[derive(Default)]
pub(super) struct Page {
    text: String,
    /// For each sentence: its length, the number of its spots, then the start, end and entity of each.
    numbers: Vec<u32>,
    output_bytes: usize,
}

impl Page {
    pub fn is_full(&self) -> bool {
        self.output_bytes >= PAGE_OUTPUT_BYTES
    }

    pub fn push(&mut self, text: &str, spots: &[Spot], pairs: usize) {
        self.text += text;
        self.numbers.extend([text.len() as u32, spots.len() as u32]);
        self.numbers.extend(spots.iter().flat_map(|spot| [spot.span.start as u32, spot.span.end as u32, spot.entity]));
        self.output_bytes += pairs * (text.len() + ROW_BYTES);
    }

    pub fn for_each(&self, mut visit: impl FnMut(&str, &[Spot]) -> io::Result<()>) -> io::Result<()> {
        let (mut text, mut numbers, mut spots) = (&self.text[..], &self.numbers[..], Vec::new());
        while let [length, count, rest @ ..] = numbers {
            let (sentence, own);
            (sentence, text) = text.split_at(*length as usize);
            (own, numbers) = rest.split_at(3 * *count as usize);
            spots.clear();
            spots.extend(own.as_chunks().0.iter().map(|&[start, end, entity]| Spot {
                span: start as usize..end as usize,
                entity,
                source: Source::Spool,
            }));
            visit(sentence, &spots)?;
        }
        Ok(())
    }
}

/// Pages in a file that has no name, and so is gone however the program ends.
pub(super) struct Spool {
    file: File,
    folder: PathBuf,
    /// The bytes of text and the count of numbers of each page.
    sizes: Vec<(usize, usize)>,
}

impl Spool {
    pub fn new(folder: &Path) -> Result<Self> {
        Ok(Self {
            file: tempfile::tempfile_in(folder).map_err(Error::io(folder))?,
            folder: folder.into(),
            sizes: Vec::new(),
        })
    }

    pub fn push(&mut self, page: &Page) -> Result<()> {
        self.sizes.push((page.text.len(), page.numbers.len()));
        let parts = [page.text.as_bytes(), bytemuck::cast_slice(&page.numbers)];
        parts.into_iter().try_for_each(|part| self.file.write_all(part)).map_err(Error::io(&self.folder))
    }

    pub fn into_pages(self) -> Result<impl Iterator<Item = Result<Page>> + Send> {
        let Self { mut file, folder, sizes } = self;
        file.rewind().map_err(Error::io(&folder))?;
        let mut read = move |(text_bytes, number_count)| -> io::Result<Page> {
            let mut page =
                Page { text: String::with_capacity(text_bytes), numbers: vec![0; number_count], output_bytes: 0 };
            Read::by_ref(&mut file).take(text_bytes as u64).read_to_string(&mut page.text)?;
            file.read_exact(bytemuck::cast_slice_mut(&mut page.numbers))?;
            Ok(page)
        };
        Ok(sizes.into_iter().map(move |size| read(size).map_err(Error::io(&folder))))
    }
}
