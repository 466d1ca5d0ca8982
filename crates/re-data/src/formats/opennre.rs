//! Writing OpenNRE's JSON Lines.

use std::io::{self, Write};

use serde::Serialize;

use crate::{Entity, Mention};

#[derive(Serialize)]
struct Record<'a> {
    text: &'a str,
    h: Argument<'a>,
    t: Argument<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    relation: Option<&'a String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    anno_relation_list: Option<&'a [String]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    heads: Option<&'a [u32]>,
}

#[derive(Serialize)]
struct Argument<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    id: Option<&'a str>,
    name: &'a str,
    pos: [usize; 2],
    #[serde(rename = "type", skip_serializing_if = "Option::is_none")]
    kind: Option<&'a str>,
}

/// An entity's span in characters.
pub(super) fn characters(text: &str, entity: &Entity) -> [usize; 2] {
    [entity.span.start, entity.span.end].map(|byte| text[..byte].chars().count())
}

pub(crate) fn write_record(out: &mut dyn Write, mention: &Mention) -> io::Result<()> {
    super::check_mention(mention).map_err(|problem| io::Error::new(io::ErrorKind::InvalidInput, problem))?;
    let [h, t] = [&mention.head, &mention.tail].map(|entity| Argument {
        id: entity.id.as_deref(),
        name: &entity.name,
        pos: characters(&mention.text, entity),
        kind: entity.kind.as_deref(),
    });
    let record = Record {
        text: &mention.text,
        h,
        t,
        relation: mention.relations.first(),
        anno_relation_list: Some(&mention.relations[..]).filter(|labels| labels.len() > 1),
        heads: mention.parse.as_deref(),
    };
    out.write_all(&serde_json::to_vec(&record)?)
}

/// Writes one line of OpenNRE's JSON Lines in the `text` form, whose offsets count characters.
///
/// Several labels are written as `anno_relation_list`, with the first also as `relation`.
pub fn write_mention(out: &mut dyn Write, mention: &Mention) -> io::Result<()> {
    write_record(out, mention)?;
    out.write_all(b"\n")
}
