//! One JSON record: OpenNRE's (`text`, `token` and legacy forms), TACRED's or FewRel's.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use super::json_array::Nesting;
use super::names::{ROLES, place_by_name, placed_span, quoted};
use super::{filled, python, tagged, whole_number};
use crate::{Entity, Mention, limits};

#[derive(Deserialize)]
#[serde(expecting = "an object with a sentence and two entities")]
struct Record<'a> {
    text: Option<String>,
    sentence: Option<String>,
    #[serde(alias = "tokens")]
    token: Option<Vec<String>>,
    #[serde(borrow, alias = "head")]
    h: Option<&'a RawValue>,
    #[serde(borrow, alias = "tail")]
    t: Option<&'a RawValue>,
    relation: Option<Value>,
    label: Option<Value>,
    anno_relation_list: Option<Value>,
    #[serde(alias = "stanford_head")]
    heads: Option<Vec<Parent>>,
    subj_start: Option<Offset>,
    subj_end: Option<Offset>,
    subj_type: Option<Value>,
    obj_start: Option<Offset>,
    obj_end: Option<Offset>,
    obj_type: Option<Value>,
}

#[derive(Deserialize, Default)]
#[serde(expecting = "an object with a name or a pos")]
struct Argument {
    id: Option<Value>,
    /// NYT-H's name for the id.
    guid: Option<Value>,
    #[serde(alias = "word")]
    name: Option<Value>,
    pos: Option<[Offset; 2]>,
    #[serde(rename = "type")]
    kind: Option<Value>,
}

/// serde_json's message without its position, which counts from the start of the record.
pub(crate) fn cause(error: &serde_json::Error) -> String {
    let message = error.to_string();
    let cause = message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause);
    cause.chars().take(200).collect()
}

pub(crate) fn scalar(value: Option<Value>, field: &str) -> Result<Option<String>, String> {
    match value {
        None | Some(Value::Null) => Ok(None),
        Some(Value::String(text)) => Ok(filled(&text)),
        Some(Value::Number(number)) => Ok(Some(number.to_string())),
        Some(other) => Err(format!("the {field} is {}; give a string", quoted(&other.to_string()))),
    }
}

/// A whole number, whether it is written as `7`, `7.0` or `"7"`.
pub(crate) fn whole<T: TryFrom<i64> + std::str::FromStr>(value: &Value) -> Option<T> {
    match value {
        Value::String(text) => whole_number(text.trim()),
        _ => value.as_i64().map_or_else(|| whole_number(&value.to_string()), |number| number.try_into().ok()),
    }
}

/// A place in a sentence.
#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "Value")]
struct Offset(usize);

impl TryFrom<Value> for Offset {
    type Error = String;

    fn try_from(value: Value) -> Result<Self, String> {
        whole(&value).map(Self).ok_or_else(|| format!("{value} is not a whole number from 0"))
    }
}

/// A token's parent in a parse.
#[derive(Deserialize)]
#[serde(try_from = "Value")]
struct Parent(u32);

impl TryFrom<Value> for Parent {
    type Error = String;

    fn try_from(value: Value) -> Result<Self, String> {
        let remedy = "count parents from 1, with 0 for the root, and let any subj_end or obj_end be the last token";
        whole(&value).map(Self).ok_or_else(|| format!("the parse has the parent {value}; {remedy}"))
    }
}

/// One string, or a list of them.
pub(crate) fn strings(value: Option<Value>, field: &str) -> Result<Vec<String>, String> {
    match value {
        Some(Value::Array(items)) => {
            items.into_iter().filter_map(|item| scalar(Some(item), field).transpose()).collect()
        }
        other => Ok(scalar(other, field)?.into_iter().collect()),
    }
}

impl Argument {
    fn parse(raw: &RawValue) -> serde_json::Result<Self> {
        Ok(match raw.get().as_bytes()[0] {
            b'"' => Self { name: serde_json::from_str(raw.get())?, ..Self::default() },
            // FewRel: name, id, and the tokens of each occurrence.
            b'[' => {
                let (name, id, places): (_, _, Vec<Vec<usize>>) = serde_json::from_str(raw.get())?;
                let pos = places.first().and_then(|tokens| Some([*tokens.first()?, tokens.last()?.saturating_add(1)]));
                Self { id, name, pos: pos.map(|pos| pos.map(Offset)), ..Self::default() }
            }
            _ => serde_json::from_str(raw.get())?,
        })
    }

    fn of(
        raw: Option<&RawValue>,
        tacred: (Option<Offset>, Option<Offset>, Option<Value>),
        role: &str,
    ) -> Result<Self, String> {
        match (raw, tacred) {
            (Some(raw), _) => Self::parse(raw).map_err(|error| {
                format!(r#"the {role} is wrong ({}); write it as {{"name": "Oslo", "pos": [0, 4]}}"#, cause(&error))
            }),
            (None, (Some(first), Some(last), kind)) => {
                Ok(Self { pos: Some([first, Offset(last.0.saturating_add(1))]), kind, ..Self::default() })
            }
            _ => Err(format!(r#"the record has no {role}; give it as "{}""#, &role[..1])),
        }
    }
}

/// A record's sentence, with what its `pos` counts.
struct Text {
    text: String,
    /// The bytes of each token, if the sentence came as tokens.
    tokens: Option<Vec<Range<usize>>>,
}

impl Text {
    /// With a parse, each token must stay one whitespace-separated word.
    fn of_tokens(tokens: &[String], parsed: bool) -> Self {
        let mut text = String::new();
        let add = |token: &String| {
            if !text.is_empty() {
                text.push(' ');
            }
            let start = text.len();
            match parsed {
                true if token.is_empty() => text.push('_'),
                true => text.extend(token.chars().map(|c| if c.is_whitespace() { '_' } else { c })),
                false => text.push_str(token),
            }
            start..text.len()
        };
        Self { tokens: Some(tokens.iter().map(add).collect()), text }
    }

    fn span(&self, pos: [Offset; 2], name: Option<&str>, role: &str) -> Result<Range<usize>, String> {
        placed_span(&self.text, self.tokens.as_deref(), pos.map(|Offset(at)| at), name, role)
    }
}

pub(super) fn parse(record: &str) -> Result<Mention, String> {
    if !record.contains('{') {
        return Err(format!("{} is not a JSON object; remove it if it is a title or a comment", quoted(record)));
    }
    // A line cut out of an array keeps its comma.
    let record = python::as_json(record.trim_end().trim_end_matches(','));
    if memchr::memchr2_iter(b'[', b'{', record.as_bytes()).nth(limits::NESTING).is_some() {
        let mut nesting = Nesting::default();
        record.bytes().try_for_each(|byte| nesting.step(byte))?;
    }
    let record: Record = serde_json::from_str(&record).map_err(|error| {
        format!("the JSON is wrong at column {} ({}); correct the record", error.column(), cause(&error))
    })?;
    let parse: Option<Vec<_>> = record.heads.map(|parents| parents.into_iter().map(|Parent(parent)| parent).collect());
    let sentence = match (record.token, record.text.or(record.sentence)) {
        (_, Some(text)) if record.subj_start.is_none() => Text { text, tokens: None },
        (Some(tokens), _) => Text::of_tokens(&tokens, parse.is_some()),
        _ => return Err(r#"the record has no sentence; give it as "text" or as a list under "token""#.into()),
    };
    let relations = match strings(record.anno_relation_list, "relation")? {
        judged if judged.is_empty() => strings(record.relation.or(record.label), "relation")?,
        judged => judged,
    };
    if record.h.is_none() && sentence.tokens.is_none() && tagged::has_tags(&sentence.text) {
        return Ok(Mention { relations, parse, ..tagged::untag(&sentence.text)? });
    }
    let head = Argument::of(record.h, (record.subj_start, record.subj_end, record.subj_type), ROLES[0])?;
    let tail = Argument::of(record.t, (record.obj_start, record.obj_end, record.obj_type), ROLES[1])?;
    let entity = |argument: Argument, role: &str| -> Result<Entity, String> {
        let name = scalar(argument.name, "name")?;
        let span = argument.pos.map(|pos| sentence.span(pos, name.as_deref(), role)).transpose()?.unwrap_or_default();
        Ok(Entity {
            id: scalar(argument.id.or(argument.guid), "id")?,
            name: name.unwrap_or_else(|| sentence.text[span.clone()].trim().into()),
            span,
            kind: strings(argument.kind, "type")?.into_iter().next(),
        })
    };
    let (mut head, mut tail) = (entity(head, ROLES[0])?, entity(tail, ROLES[1])?);
    place_by_name(&sentence.text, [&mut head, &mut tail])?;
    Ok(Mention { text: sentence.text, head, tail, relations, parse })
}

/// Adds the fields of a record, and of its entities, that [`parse`] passes over or keeps only in part.
pub(super) fn note_unread_fields(record: &[u8], unread: &mut BTreeSet<String>) {
    const MOST: usize = 30;
    let record = String::from_utf8_lossy(record);
    let record = python::as_json(record.trim_end().trim_end_matches(','));
    let fields = |object| serde_json::from_str::<BTreeMap<String, &RawValue>>(object).unwrap_or_default();
    let mut note = |name: String| _ = unread.len() < MOST && unread.insert(name);
    for (name, value) in fields(&record) {
        match name.as_str() {
            "h" | "t" | "head" | "tail" => {
                let parts = fields(value.get());
                let has_id = parts.contains_key("id");
                for (part, value) in parts {
                    let is_list = || serde_json::from_str::<Vec<Value>>(value.get()).is_ok_and(|kinds| kinds.len() > 1);
                    match part.as_str() {
                        "type" if is_list() => note(format!("{name}.type after the first")),
                        "guid" if !has_id => {}
                        "id" | "name" | "word" | "pos" | "type" => {}
                        _ => note(format!("{name}.{part}")),
                    }
                }
                let few_rel = serde_json::from_str::<(Value, Value, Vec<Value>)>(value.get());
                if few_rel.is_ok_and(|(.., places)| places.len() > 1) {
                    note(format!("the places of {name} after the first"));
                }
            }
            "text" | "sentence" | "token" | "tokens" | "heads" | "stanford_head" => {}
            "relation" | "label" | "anno_relation_list" => {}
            "subj_start" | "subj_end" | "subj_type" | "obj_start" | "obj_end" | "obj_type" => {}
            _ => note(name),
        }
    }
}
