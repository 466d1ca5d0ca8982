//! Lin et al.'s lines: head id, tail id, head, tail, relation, sentence, `###END###`.

use super::names::find_pair;
use crate::{Entity, Mention};

pub(super) const END: &str = "###END###";

pub(super) fn parse(line: &str) -> Result<Mention, String> {
    let line = line.trim_end();
    let marked = line.strip_suffix(END);
    let body = marked.unwrap_or(line).trim_end();
    // Some copies of NYT-10 have spaces for tabs, which works because names hold none.
    let separator = if marked.is_some() && !body.contains('\t') { ' ' } else { '\t' };
    let (mut columns, mut count) = ([""; 6], 0);
    for column in body.splitn(6, separator) {
        columns[count] = column.trim();
        count += 1;
    }
    if marked.is_none() {
        count += columns[5].matches('\t').count();
    }
    from_columns(columns.get(..count).ok_or_else(|| wrong_width(count))?)
}

fn wrong_width(columns: usize) -> String {
    format!("expected 6 columns and found {columns}; give head id, tail id, head, tail, relation and sentence")
}

fn from_columns(columns: &[&str]) -> Result<Mention, String> {
    let (relation, text) = match *columns {
        [_, _, _, _, relation, text] => (relation, text),
        [_, _, _, _, text] => ("", text),
        _ => return Err(wrong_width(columns.len())),
    };
    let [head, tail] = find_pair(text, [columns[2], columns[3]]).map_err(|problem| match columns.len() {
        5 => format!("{}, or, if the relation is left out on purpose: {problem}", wrong_width(5)),
        _ => problem,
    })?;
    let entity = |id: &str, name: &str, span| Entity { id: super::filled(id), name: name.into(), span, kind: None };
    Ok(Mention {
        text: text.into(),
        head: entity(columns[0], columns[2], head),
        tail: entity(columns[1], columns[3], tail),
        relations: super::filled(relation).into_iter().collect(),
        parse: None,
    })
}
