//! One document of a JSON Lines file, with the spans that the user's own tagger found in it.

use std::borrow::Cow;

use serde::Deserialize;
use serde_json::Value;

use crate::Entity;
use crate::formats::json::{cause, scalar};
use crate::formats::names::{quoted, same_name};

#[derive(Deserialize)]
#[serde(expecting = "an object with a \"text\"")]
struct Record<'a> {
    #[serde(
        borrow,
        alias = "Text",
        alias = "TEXT",
        alias = "content",
        alias = "contents",
        alias = "body",
        alias = "sentence"
    )]
    text: Cow<'a, str>,
    #[serde(alias = "Id", alias = "ID", alias = "doc_id", alias = "docid")]
    id: Option<Value>,
    #[serde(alias = "Entities", alias = "ENTITIES", alias = "ents")]
    entities: Option<Vec<Span>>,
    spans: Option<Value>,
}

#[derive(Deserialize)]
#[serde(expecting = "an object with a \"start\" and an \"end\"")]
struct Span {
    #[serde(alias = "start_char", alias = "begin")]
    start: Option<usize>,
    #[serde(alias = "end_char")]
    end: Option<usize>,
    pos: Option<[usize; 2]>,
    #[serde(alias = "kb_id")]
    id: Option<Value>,
    name: Option<String>,
    text: Option<String>,
    #[serde(rename = "type", alias = "entity_group")]
    kind: Option<Value>,
    label: Option<Value>,
}

pub(super) struct Document<'a> {
    pub id: Option<String>,
    pub text: Cow<'a, str>,
    /// In order of their starts. `None` where the names are to be searched for.
    pub tags: Option<Vec<Entity>>,
}

pub(super) fn parse(line: &str) -> Result<Document<'_>, String> {
    let wrong = |error| format!(r#"{}; give one object a line, like {{"id": "a", "text": "..."}}"#, cause(&error));
    let record: Record = serde_json::from_str(line).map_err(wrong)?;
    // spaCy's own `spans` is an object of other things.
    let spans = match (record.entities, record.spans.filter(Value::is_array)) {
        (None, Some(spans)) => Some(serde_json::from_value(spans).map_err(wrong)?),
        (entities, _) => entities,
    };
    let tags = spans.map(|spans| tags(&record.text, spans)).transpose()?;
    Ok(Document { id: scalar(record.id, "id")?, text: record.text, tags })
}

fn tags(text: &str, spans: Vec<Span>) -> Result<Vec<Entity>, String> {
    const REMEDY: &str = "give \"start\" and \"end\" in characters, from 0 and one past the last";
    let starts: Option<Vec<usize>> =
        (!text.is_ascii()).then(|| text.char_indices().map(|(at, _)| at).chain([text.len()]).collect());
    let byte = |character: usize| starts.as_ref().map_or(Some(character), |starts| starts.get(character).copied());
    let tag = |span: Span| {
        let place = span.start.zip(span.end).or(span.pos.map(Into::into));
        let (start, end) = place.ok_or_else(|| format!("an entity has no place; {REMEDY}"))?;
        let selected = byte(start).zip(byte(end)).and_then(|(from, to)| Some((from, text.get(from..to)?)));
        let Some((from, selected)) = selected.filter(|(_, selected)| !selected.trim().is_empty()) else {
            return Err(format!("characters {start}..{end} of {} select no name; {REMEDY}", text.chars().count()));
        };
        if let Some(expected) = span.text.filter(|expected| !same_name(expected, selected)) {
            return Err(format!(
                "characters {start}..{end} are {}, not {}; {REMEDY}",
                quoted(selected),
                quoted(&expected)
            ));
        }
        let (from, name) = (from + selected.len() - selected.trim_start().len(), selected.trim());
        Ok(Entity {
            id: scalar(span.id, "id")?,
            span: from..from + name.len(),
            name: span.name.unwrap_or_else(|| name.split_whitespace().collect::<Vec<_>>().join(" ")),
            kind: scalar(span.kind.or(span.label), "type")?,
        })
    };
    let mut tags = spans.into_iter().map(tag).collect::<Result<Vec<_>, _>>()?;
    tags.sort_by_key(|tag| (tag.span.start, tag.span.end));
    Ok(tags)
}
