//! Vectors as text: a word and its numbers on each line.

use std::path::Path;

use super::WordVectors;
use crate::lines::{self, LineBlocks, Lines, read_more, utf8};
use crate::{Error, Result, files};

pub(super) fn read(path: &Path) -> Result<WordVectors> {
    let (mut text, mut start) = (files::open_text(path)?, Vec::new());
    read_more(path, &mut text, &mut start)?;
    let first = start.split(|&byte| byte == b'\n').next().unwrap_or_default();
    let dimension = String::from_utf8_lossy(first).split_ascii_whitespace().count().saturating_sub(1);
    if dimension == 0 {
        return Err(Error::line(path, 1, "there is no vector here; put a word and its numbers on each line"));
    }
    let mut blocks = LineBlocks::new(path, start, text);
    let mut vectors = WordVectors { dimension, ..WordVectors::default() };
    lines::in_order(
        || blocks.next_block(),
        |lines| parse_block(&lines, dimension, path),
        |block| {
            let block = block?;
            block
                .words
                .iter()
                .zip(block.values.chunks(dimension))
                .for_each(|(word, vector)| vectors.push(word, vector));
            Ok(())
        },
    )?;
    Ok(vectors)
}

fn parse_block(lines: &Lines, dimension: usize, path: &Path) -> Result<WordVectors> {
    let (mut block, mut vector) = (WordVectors { dimension, ..WordVectors::default() }, Vec::new());
    for (number, line) in lines.iter() {
        let mut fields = utf8(line).map_err(|problem| Error::line(path, number, problem))?.split_ascii_whitespace();
        let Some(word) = fields.next() else { continue };
        vector.clear();
        vector.extend(fields.map(|field| field.parse().unwrap_or(f32::NAN)));
        if vector.len() != dimension || !vector.iter().all(|value| value.is_finite()) {
            return Err(Error::line(
                path,
                number,
                format!("expected a word and {dimension} numbers; correct the line"),
            ));
        }
        block.push(word, &vector);
    }
    Ok(block)
}
