//! Cutting text at ASCII spaces, and saying what kinds of bytes lie between them.
//!
//! No processor can predict the length of a word, so 64 bytes at a time become masks, with no branch for each byte.

use std::ops::Range;

const WINDOW: usize = 64;

/// Which bytes end a chunk besides spaces, and which need a closer look besides those beyond ASCII.
#[derive(Clone, Copy)]
pub(super) struct Rules {
    pub underscore_is_gap: bool,
    pub marks_are_special: bool,
}

/// What lies between two gaps. It is never empty.
pub(super) struct Chunk {
    pub bytes: Range<usize>,
    pub has_capital: bool,
    /// It may be more than one token, or be spelled otherwise.
    pub is_special: bool,
}

const GAP: u32 = 0;
const CAPITAL: u32 = 1;
const SPECIAL: u32 = 2;
/// A comma or a full stop that is special, unless it stands alone.
const STOP: u32 = 3;

/// Comparisons rather than a table, so that the compiler does many bytes at once.
#[inline(always)]
fn class(byte: u8, rules: Rules) -> u8 {
    let within = |first: u8, last: u8| byte.wrapping_sub(first) <= last - first;
    let is_gap = (byte == b' ') | within(b'\t', b'\r') | ((byte == b'_') & rules.underscore_is_gap);
    let is_capital = within(b'A', b'Z');
    let is_in_word = is_capital | within(b'a', b'z') | within(b'0', b'9') | (byte == b'_');
    let is_mark = within(b'!', b'~') & !is_in_word & rules.marks_are_special;
    let is_stop = is_mark & ((byte == b',') | (byte == b'.'));
    let is_special = (byte >= 0x80) | is_mark;
    u8::from(is_gap) << GAP
        | u8::from(is_capital) << CAPITAL
        | u8::from(is_special) << SPECIAL
        | u8::from(is_stop) << STOP
}

/// One bit of each byte, the first byte's lowest.
#[inline(always)]
fn mask(classes: &[u8; WINDOW], bit: u32) -> u64 {
    let gather =
        |&eight| (u64::from_le_bytes(eight) >> bit & 0x0101_0101_0101_0101).wrapping_mul(0x0102_0408_1020_4080);
    classes.as_chunks().0.iter().fold(0, |mask, eight| mask >> 8 | gather(eight) & 0xff << 56)
}

/// Calls `visit` with each chunk of a part of the text.
#[inline(always)]
pub(super) fn for_each_chunk(text: &[u8], part: Range<usize>, rules: Rules, mut visit: impl FnMut(Chunk)) {
    let (mut start, mut has_capital, mut is_special) = (part.start, false, false);
    for origin in (part.start..=part.end).step_by(WINDOW) {
        let window = text[origin..].first_chunk().copied().unwrap_or_else(|| {
            let mut padded = [b' '; WINDOW];
            padded[..text.len() - origin].copy_from_slice(&text[origin..]);
            padded
        });
        let mut classes = [0; WINDOW];
        classes.iter_mut().zip(&window).for_each(|(to, &byte)| *to = class(byte, rules));
        let (mut gaps, mut capitals, mut specials) =
            (mask(&classes, GAP), mask(&classes, CAPITAL), mask(&classes, SPECIAL));
        if let left @ ..WINDOW = part.end - origin {
            gaps = gaps & ((1 << left) - 1) | 1 << left;
        }
        if rules.marks_are_special {
            specials &= !(mask(&classes, STOP) & (gaps << 1 | u64::from(start == origin)) & gaps >> 1);
        }
        while gaps != 0 {
            let (end, before) = (origin + gaps.trailing_zeros() as usize, gaps ^ (gaps - 1));
            (has_capital, is_special) =
                (has_capital | (capitals & before >> 1 != 0), is_special | (specials & before >> 1 != 0));
            if start < end {
                visit(Chunk { bytes: start..end, has_capital, is_special });
            }
            (gaps, capitals, specials) = (gaps & !before, capitals & !before, specials & !before);
            (start, has_capital, is_special) = (end + 1, false, false);
        }
        (has_capital, is_special) = (has_capital | (capitals != 0), is_special | (specials != 0));
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn masks_agree_with_a_walk_over_the_bytes(
            text in "([ _,.aZé]{0,9}|[\\x00-\\x7f]{0,9}|a{60,70}){0,20}",
            cuts in any::<[prop::sample::Index; 2]>(),
            (underscore_is_gap, marks_are_special) in any::<(bool, bool)>(),
        ) {
            let (text, rules) = (text.as_bytes(), Rules { underscore_is_gap, marks_are_special });
            let [one, other] = cuts.map(|cut| cut.index(text.len() + 1));
            let (part, mut found) = (one.min(other)..one.max(other), Vec::new());
            for_each_chunk(text, part.clone(), rules, |chunk| found.push(chunk));

            let is_gap = |byte: &u8| b" \t\n\x0b\x0c\r".contains(byte) || (*byte == b'_' && underscore_is_gap);
            let is_special = |byte: &u8| !byte.is_ascii() || (marks_are_special && byte.is_ascii_punctuation() && *byte != b'_');
            let expected: Vec<&[u8]> = text[part].split(is_gap).filter(|chunk| !chunk.is_empty()).collect();
            prop_assert_eq!(Vec::from_iter(found.iter().map(|chunk| &text[chunk.bytes.clone()])), &expected[..]);
            for (chunk, bytes) in found.iter().zip(expected) {
                prop_assert_eq!(chunk.has_capital, bytes.iter().any(u8::is_ascii_uppercase));
                // A lone stop is one token either way.
                prop_assert!(chunk.is_special == bytes.iter().any(is_special) || matches!(bytes, b"," | b".") && !chunk.is_special);
            }
        }
    }
}
