//! Cutting a sentence into plain and highlighted pieces.

use std::ops::Range;

use serde::Serialize;

/// Of a longer sentence, only this many characters on each side of a highlight are shown.
const CONTEXT: usize = 300;

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Mark {
    Head,
    Tail,
    Word,
}

#[derive(Serialize)]
pub(super) struct Piece {
    text: String,
    mark: Option<Mark>,
}

/// The ranges count characters. Where they overlap, the shortest shows.
pub(super) fn pieces(text: &str, marks: &[(Mark, Range<usize>)]) -> Vec<Piece> {
    let mut pieces: Vec<Piece> = Vec::new();
    let is_near = |at: usize| marks.iter().any(|(_, span)| span.start <= at + CONTEXT && at < span.end + CONTEXT);
    for (at, letter) in text.chars().enumerate() {
        let shown = if is_near(at) { Some(letter) } else { (at == 0 || is_near(at - 1)).then_some('…') };
        let mark =
            marks.iter().filter(|(_, span)| span.contains(&at)).min_by_key(|(_, span)| span.len()).map(|it| it.0);
        match pieces.last_mut() {
            Some(last) if last.mark == mark => last.text.extend(shown),
            _ => pieces.push(Piece { text: shown.into_iter().collect(), mark }),
        }
    }
    pieces
}
