use std::io::Write;
use std::path::Path;

use flate2::Compression;
use flate2::write::GzEncoder;
use re_data::Result;
use re_data::text::{Documents, PlacedMention, ScanCounts, ScanOptions, Scanner, Sentence};

use crate::{entities, file};

fn read(path: &Path) -> Result<(Vec<PlacedMention>, ScanCounts)> {
    let (entities, mut mentions) = (entities(&["Zoë", "北京"]), Vec::new());
    let gather = |batch: &mut Vec<_>, sentence: &Sentence| batch.extend(sentence.mentions());
    let counts =
        Scanner::new(&entities, ScanOptions::default()).run(&Documents::find([path])?, gather, |batch, _| {
            mentions.extend(batch);
            Ok(())
        })?;
    Ok((mentions, counts))
}

#[test]
fn a_folder_is_read_in_order_whatever_its_formats() {
    let folder = tempfile::tempdir().unwrap();
    let mut gzipped = GzEncoder::new(Vec::new(), Compression::fast());
    gzipped.write_all("{\"id\":7,\"text\":\"Zoë, 北京\"}\n\n{\"text\":\"Hm. Zoë, 北京\"}".as_bytes()).unwrap();
    file(&folder, "b/c.jsonl.gz", gzipped.finish().unwrap());
    file(&folder, "a.TXT", "\u{feff}🙂 Zoë, 北京");
    file(&folder, ".hidden/d.txt", "Zoë, 北京");
    let table = file(&folder, "e.csv", "ID;Text\nrow;Zoë, 北京");
    let (mentions, counts) = read(folder.path()).unwrap();
    let name = |placed: &PlacedMention| Path::new(&placed.document).file_name().unwrap().display().to_string();
    let places: Vec<_> =
        mentions.iter().step_by(2).map(|placed| format!("{} {:?}", name(placed), placed.head)).collect();
    assert_eq!(places, ["a.TXT 2..5", "7 0..3", "c.jsonl.gz:3 4..7"]);
    assert_eq!((counts.documents, counts.files_passed_over.len()), (3, 1));
    assert_eq!(read(&table).unwrap().0[0].document, "row");
}

#[test]
fn a_long_file_gives_what_it_would_give_in_one_piece() {
    let folder = tempfile::tempdir().unwrap();
    for separator in [" ", "\r\n"] {
        let filler = "went from wé to wé ".repeat(12);
        let text: String = (0..9000).map(|day| format!("Mr. Zoë {filler}\n北京 on day {day}.{separator}")).collect();
        let path = file(&folder, "long.txt", &text);
        let (mut whole, entities) = (Vec::new(), entities(&["Zoë", "北京"]));
        let scanner = Scanner::new(&entities, ScanOptions::default());
        let counts = scanner.scan(path.to_str().unwrap(), &text, |sentence| whole.extend(sentence.mentions()));
        assert_eq!(whole.len(), 18_000);
        assert!(read(&path).unwrap() == (whole, counts));
    }
}

#[test]
fn a_taggers_spans_replace_the_search() {
    let folder = tempfile::tempdir().unwrap();
    let spans = r#"[{"start":12,"end":15,"label":"PER"},{"pos":[2,10],"id":"Q1"},{"start":29,"end":31,"text":"北京"}]"#;
    let record = format!(r#"{{"text":"🙂 Go! Café, Zoë and 北京. Then 北京.","entities":{spans}}}"#);
    let mentions = read(&file(&folder, "tagged", record)).unwrap().0;
    let (head, tail) = (&mentions[0].mention.head, &mentions[0].mention.tail);
    assert_eq!((mentions.len(), head.key(), &*head.name), (2, "Q1", "Go! Café"));
    assert_eq!((tail.key(), tail.kind.as_deref()), ("Zoë", Some("PER")));
}

#[test]
fn bad_text_names_the_line_and_the_cause() {
    let folder = tempfile::tempdir().unwrap();
    for (content, message) in [
        (&b"fine\ncaf\xe9"[..], "line 2: the text is not UTF-8"),
        (b"{\"text\":\"a\"}\n{\"words\":\"a\"}", "line 2: missing field `text`"),
        (b"[{\"text\":\"a\"}]", "one JSON array"),
        (br#"{"text":"a b","entities":[{"start":2,"end":9}]}"#, "characters 2..9 of 3 select no name"),
        (br#"{"text":"a b","spans":[{"start":0,"end":1,"text":"b"}]}"#, "characters 0..1 are"),
    ] {
        let error = read(&file(&folder, "bad", content)).unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
}
