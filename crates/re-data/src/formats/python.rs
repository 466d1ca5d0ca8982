//! Python's dictionary literals, which OpenNRE accepts in place of JSON, and NumPy writes as a header.

use std::borrow::Cow;
use std::str::Chars;

/// The record as JSON. What is wrong in a literal stays wrong, for the JSON parser to report.
pub(crate) fn as_json(record: &str) -> Cow<'_, str> {
    let first_key = record.trim_start().strip_prefix('{').map(|rest| rest.trim_start().trim_start_matches('u'));
    if !first_key.is_some_and(|key| key.starts_with('\'')) {
        return record.into();
    }
    let (mut json, mut rest) = (String::with_capacity(record.len()), record.chars());
    loop {
        let words = [("None", "null"), ("True", "true"), ("False", "false"), ("nan", "null")];
        if let Some((word, spelling)) = words.iter().find(|(word, _)| rest.as_str().starts_with(word)) {
            json.push_str(spelling);
            rest.nth(word.len() - 1);
            continue;
        }
        match rest.next() {
            None => return json.into(),
            Some(quote @ ('\'' | '"')) => copy_string(quote, &mut rest, &mut json),
            Some('u') if rest.as_str().starts_with(['\'', '"']) => {}
            Some(',') if rest.as_str().trim_start().starts_with([')', ']', '}']) => {}
            Some('(') => json.push('['),
            Some(')') => json.push(']'),
            Some(other) => json.push(other),
        }
    }
}

fn copy_string(quote: char, rest: &mut Chars, json: &mut String) {
    json.push('"');
    while let Some(c) = rest.next() {
        match c {
            _ if c == quote => return json.push('"'),
            '"' => json.push_str("\\\""),
            '\t' => json.push_str("\\t"),
            '\\' => match rest.next() {
                Some('\'') => json.push('\''),
                Some('x') => json.push_str("\\u00"),
                Some('U') => {
                    let code = u32::from_str_radix(&rest.take(8).collect::<String>(), 16);
                    match code.ok().and_then(char::from_u32) {
                        Some(wide) if !wide.is_ascii() => json.push(wide),
                        _ => json.push_str("\\U"),
                    }
                }
                Some(shared @ ('"' | '\\' | 'b' | 'f' | 'n' | 'r' | 't' | 'u')) => json.extend(['\\', shared]),
                other => json.extend(['\\', '\\'].into_iter().chain(other)),
            },
            _ => json.push(c),
        }
    }
}
