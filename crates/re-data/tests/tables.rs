//! Tables as people save them, and our own tables read back.

use proptest::prelude::*;
use re_data::tables::{Column, Header, Layout, Table, TableFormat, TableReader};

const FACTS: Layout = Layout {
    columns: &[
        Column::required("head", &["subject"]),
        Column::required("relation", &["predicate"]),
        Column::required("tail", &["object"]),
    ],
    header: Header::Optional,
};
const NAMES: Layout =
    Layout { columns: &[Column::required("name", &[]), Column::optional("id", &[])], header: Header::Optional };

/// Each row as `line:cell/cell`.
fn read(name: &str, file: impl AsRef<[u8]>, layout: Layout) -> Result<Vec<String>, String> {
    let rows = TableReader::new(name.as_ref(), file.as_ref(), layout).map_err(|error| error.to_string())?;
    rows.map(|row| {
        let row = row.map_err(|error| error.to_string())?;
        let cells: Vec<_> = (0..layout.columns.len()).map(|column| row.get(column)).collect();
        Ok(format!("{}:{}", row.line, cells.join("/")))
    })
    .collect()
}

#[test]
fn every_spelling_gives_the_same_cells_on_their_own_lines() {
    for (file, first, second) in [
        ("head,relation,tail\n007,NA,\"Ulm, Ost\"\nb,r,c", 2, 3),
        ("007\tNA\tUlm, Ost\r\n\r\n\r\nb\tr\tc\r\n", 1, 4),
        ("007\tNA\tUlm, Ost\rb\tr\tc\r", 1, 2),
        ("My facts;;\n;;\n Object ;SUBJECT;Predicate;note\nUlm, Ost;007;NA;\"x\ny\"\n;;\nc;b;r\n", 4, 7),
        ("sep=|\nhead|relation|tail|\n007|NA|Ulm, Ost|\n\nb | r | \"c\"\n", 3, 5),
        ("Facts\n007;NA;Ulm, Ost\nb;r;c\n", 2, 3),
        ("person;relation;place\n007;NA;Ulm, Ost\nb;r;c\n", 2, 3),
        (
            "{\"Head\":\"007\",\"relation\":\"NA\",\"tail\":\"Ulm, Ost\"}\n\n\
             {\"tail\":\"c\",\"x\":[],\"head\":\"b\",\"predicate\":\"r\"}",
            1,
            3,
        ),
    ] {
        let expected = [format!("{first}:007/NA/Ulm, Ost"), format!("{second}:b/r/c")];
        assert_eq!(read("kb", file, FACTS).unwrap(), expected, "{file:?}");
    }
}

#[test]
fn stray_quotes_in_tsv_are_text() {
    let rows = read("kb", "\"Big\" Al\tr\tb\n\"open\tr\tc\n\"d\"\tr\te\n", FACTS).unwrap();
    assert_eq!(rows, ["1:\"Big\" Al/r/b", "2:\"open/r/c", "3:d/r/e"]);
}

#[test]
fn a_list_is_not_split_at_commas() {
    assert_eq!(read("a.txt", "Ulm, Ost\nname\nLee, Al\n", NAMES).unwrap(), ["1:Ulm, Ost/", "2:name/", "3:Lee, Al/"]);
    assert_eq!(read("a.csv", "Name\n\"Ulm, Ost\"\nLee, Al\n", NAMES).unwrap(), ["2:Ulm, Ost/", "3:Lee, Al/"]);
    assert_eq!(read("a.csv", "Ulm,1\nLee,2\n", NAMES).unwrap(), ["1:Ulm/1", "2:Lee/2"]);
    assert_eq!(read("a.txt", "Ulm\t1\nLee\n", NAMES).unwrap(), ["1:Ulm/1", "2:Lee/"]);
}

#[test]
fn bad_tables_name_the_line_and_the_cause() {
    for (file, message) in [
        (&b"head,tail,link\na,b,r\n"[..], "line 1: there is no `relation`"),
        (b"a r b\nc r d\n", "line 1: there is no `head`"),
        (b"a,r,b\n\nc,r,Ulm, Ost\n", "line 3: 4 cells for 3 columns"),
        (b"a,r,b\nc,,d\n", "line 2: no `relation`"),
        (b"a,r,b\nc,r,\"d\ne,r,f\n", "line 2: a quotation mark"),
        (b"a,r,b\nc,r,\xe9\n", "line 2: the text is not UTF-8"),
        (b"{\"head\":\"a\",\"relation\":[],\"tail\":1}", "line 1: `relation` holds a list"),
        (b"PK\x03\x04", "workbook"),
        (b"PAR1\x15\x00", "Parquet"),
    ] {
        let error = read("kb", file, FACTS).unwrap_err();
        assert!(error.contains(message), "{error}");
    }
}

#[test]
fn a_header_is_recognised() {
    assert!(FACTS.has_header(b"Title\nSubject\tPredicate\tObject\n"));
    assert!(!FACTS.has_header(b"a,r,b\n"));
}

#[test]
fn each_format_is_written_as_text_with_types() {
    let table = Table::default().text("name", ["=1|<b>"]).integer("n", [-2]).float("p", [0.5]).bool("new", [true]);
    for (format, expected) in [
        (TableFormat::Csv, "name,n,p,new\n'=1|<b>,-2,0.5,true\n"),
        (TableFormat::JsonLines, "{\"name\":\"=1|<b>\",\"n\":-2,\"p\":0.5,\"new\":true}\n"),
        (TableFormat::Markdown, "| name | n | p | new |\n|---|--:|--:|---|\n| =1\\|\\<b\\> | -2 | 0.5 | true |\n"),
    ] {
        let mut out = Vec::new();
        table.write(&mut out, format).unwrap();
        assert_eq!(String::from_utf8(out).unwrap(), expected);
    }
}

#[cfg(feature = "parquet")]
#[test]
fn parquet_is_read_back_as_text() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("names.PARQUET");
    Table::default().integer("ID", [7, 8]).float("p", [0.5, 1.0]).text("name", ["007", "=北"]).save(&path).unwrap();
    assert_eq!(read("a", std::fs::read(&path).unwrap(), NAMES).unwrap(), ["1:007/7", "2:=北/8"]);
    assert_eq!(TableReader::open(&path, NAMES).unwrap().count(), 2);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn our_own_text_comes_back(names in prop::collection::vec("[='+@\",;\t\né-]{0,4}a[\" ,]{0,2}", 1..5)) {
        for format in [TableFormat::Csv, TableFormat::Tsv, TableFormat::JsonLines] {
            let mut file = Vec::new();
            Table::default().text("name", &names).text("id", &names).write(&mut file, format).unwrap();
            let rows = TableReader::new("a".as_ref(), &file[..], NAMES).unwrap();
            prop_assert_eq!(&rows.map(|row| row.unwrap().raw(1).to_owned()).collect::<Vec<_>>(), &names);
        }
    }

    #[test]
    fn no_bytes_cause_a_panic(file in "(sep=|head|name|[\",;\t\r\n{}a ]){0,12}") {
        for layout in [FACTS, NAMES] {
            prop_assert!(read("a.csv", &file, layout).map_or(true, |rows| rows.len() <= file.len()));
        }
    }
}
