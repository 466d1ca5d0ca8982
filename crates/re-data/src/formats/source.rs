//! A corpus file as a stream of blocks that can be parsed apart from each other.

use std::path::Path;

use super::{json, lin};
use crate::lines::{LineBlocks, Lines, is_blank, read_more, utf8};
use crate::{Mention, Result, files};

type Parser = fn(&str) -> Result<Mention, String>;

pub(crate) struct Source {
    lines: LineBlocks,
    parser: Parser,
}

pub(crate) struct Block {
    lines: Lines,
    parser: Parser,
}

impl Source {
    pub fn open(path: &Path) -> Result<Self> {
        let (mut text, mut start) = (files::open_text(path)?, Vec::new());
        read_more(path, &mut text, &mut start)?;
        let parser = if start.trim_ascii_start().starts_with(b"{") { json::parse } else { lin::parse };
        Ok(Self { lines: LineBlocks::new(path, start, text), parser })
    }

    pub fn next_block(&mut self) -> Result<Option<Block>> {
        Ok(self.lines.next_block()?.map(|lines| Block { lines, parser: self.parser }))
    }
}

impl Block {
    /// Calls `visit` with each record's line, and its mention or what is wrong with it.
    pub fn parse(self, mut visit: impl FnMut(u64, Result<Mention, String>)) {
        for (number, line) in self.lines.iter().filter(|(_, line)| !is_blank(line)) {
            visit(number, utf8(line).and_then(self.parser));
        }
    }
}
