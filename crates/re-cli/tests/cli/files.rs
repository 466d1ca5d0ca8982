//! `check`, `convert`, `download` and `completions`.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;

use crate::harness::Sandbox;

const ROWS: &str = "p1\tc1\tAna\tKesh\tlives_in\tAna lives in Kesh\np2\tc1\tIvo\tKesh\tnone_of\tIvo saw Kesh\n";

#[test]
fn check_counts_and_names_bad_rows() {
    let sandbox = Sandbox::new();
    sandbox.write("good.tsv", ROWS);
    sandbox.write("vectors.txt", "ana 1 0\nkesh 0 1\n");
    let report = sandbox.json("check good.tsv --na none_of --vectors vectors.txt");
    assert_eq!(["rows", "invalid", "pairs", "relations", "facts"].map(|key| &report[key]), [2, 0, 2, 2, 1]);
    assert_eq!(report["vectors"]["tokens"], 3.0 / 7.0);

    sandbox.write("bad.tsv", format!("Our corpus\n{ROWS}p3\tc1\tUna\tKesh\tNA\tNobody saw Kesh\n"));
    let output = sandbox.run("check bad.tsv");
    let said = String::from_utf8(output.stdout).unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(["line 1", "title", "line 4", "\"Una\" is not in"].iter().all(|words| said.contains(words)), "{said}");
    sandbox.fails("check absent.tsv", 1, &["absent.tsv"]);
}

#[test]
fn check_finds_what_splits_share() {
    let sandbox = Sandbox::new();
    ["train", "dev", "test"].iter().for_each(|split| sandbox.write(&format!("corpus/{split}.txt"), ROWS));
    let report = sandbox.json("check corpus");
    assert!(report["valid_is_test"] == true && report["shared_pairs"][0]["pairs"] == 2);
    assert!(sandbox.ok("check SAMPLE/corpus").contains("No pair is in two splits"));
}

#[test]
fn check_and_train_warn_of_an_unused_split_and_of_a_missing_na() {
    let sandbox = Sandbox::new();
    ["train.txt", "val_wiki.txt"].iter().for_each(|name| sandbox.write(&format!("corpus/{name}"), ROWS));
    let train = |flags: &str| {
        let output = sandbox.run(&format!("train corpus --out run --overwrite --vectors random --epochs 1 {flags}"));
        String::from_utf8(output.stderr).unwrap()
    };
    for said in [sandbox.ok("check corpus"), train("")] {
        assert!(said.contains("val_wiki.txt is not used") && said.contains("no row is labelled NA"), "{said}");
    }
    assert!(!train("--na none_of").contains("labelled NA"));
}

#[test]
fn convert_goes_through_every_format_and_back() {
    let sandbox = Sandbox::new();
    sandbox.write("0.txt", ROWS);
    let files = ["0.txt", "1.jsonl.gz", "2.csv", "3.parquet", "4.json", "5.tsv", "6.txt"];
    for step in files.windows(2) {
        assert_eq!(sandbox.json(&format!("convert {} {}", step[0], step[1]))["written"], 2);
    }
    let piped =
        sandbox.command("convert - - --to lin").stdin(std::fs::File::open(sandbox.path("6.txt")).unwrap()).output();
    assert_eq!(piped.unwrap().stdout, ROWS.replace('\n', " ###END###\n").as_bytes());
}

#[test]
fn convert_neither_drops_nor_overwrites_unasked() {
    let sandbox = Sandbox::new();
    sandbox.write("rows.txt", ROWS);
    sandbox.write("there.csv", "mine");
    sandbox.fails("convert rows.txt tagged.txt --to tagged", 1, &["line 1", "--lossy"]);
    sandbox.fails("convert rows.txt there.csv", 1, &["--overwrite"]);
    sandbox.fails("convert rows.txt rows.xyz", 1, &["--to"]);
    sandbox.fails("convert rows.txt . --to csv --overwrite", 1, &["folder"]);
    sandbox.fails("convert rows.txt rows.csv --to xyz", 2, &["jsonl"]);
    assert!(sandbox.list(".") == ["rows.txt", "there.csv"] && sandbox.read("there.csv") == b"mine");
    assert!(sandbox.ok("convert rows.txt - --to tagged --lossy").contains("<e1>Ana</e1> lives in <e2>Kesh</e2>"));
    sandbox.ok("convert rows.txt there.csv --overwrite");
    assert!(sandbox.read("there.csv").starts_with(b"sentence,"));
}

#[cfg(unix)]
#[test]
fn a_replaced_file_keeps_its_links_and_permissions() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let sandbox = Sandbox::new();
    sandbox.write("rows.txt", ROWS);
    sandbox.write("private.csv", "mine");
    std::fs::set_permissions(sandbox.path("private.csv"), PermissionsExt::from_mode(0o600)).unwrap();
    symlink("private.csv", sandbox.path("link.csv")).unwrap();
    sandbox.ok("convert rows.txt link.csv --overwrite");
    assert!(sandbox.read("private.csv").starts_with(b"sentence,"));
    assert_eq!(sandbox.path("private.csv").metadata().unwrap().permissions().mode() & 0o777, 0o600);
}

// Elsewhere, no variable moves the cache into the sandbox.
#[cfg(target_os = "linux")]
#[test]
fn download_prints_a_folder_that_serves_as_a_corpus() {
    let (sandbox, listener) = (Sandbox::new(), TcpListener::bind("127.0.0.1:0").unwrap());
    let line = format!("download nyt10 --from http://{}", listener.local_addr().unwrap());
    let answers =
        [("200 OK", r#"{"NA": 0, "lives_in": 1}"#), ("404 Not Found", ""), ("200 OK", ROWS), ("200 OK", ROWS)];
    let server = std::thread::spawn(move || {
        for (status, body) in answers {
            let (mut stream, _) = listener.accept().unwrap();
            BufReader::new(&stream).lines().map(Result::unwrap).find(String::is_empty);
            write!(stream, "HTTP/1.1 {status}\r\nConnection: close\r\nContent-Length: {}\r\n\r\n{body}", body.len())
                .unwrap();
        }
    });
    sandbox.fails(&line, 1, &["404", "nyt10_test.txt"]);
    let folder = sandbox.ok(&line);
    server.join().unwrap();
    assert_eq!(std::path::Path::new(folder.trim_end()), sandbox.path("cache/burn-re/nyt10"));
    assert_eq!(sandbox.json("check cache/burn-re/nyt10")["train"]["rows"], 2);
    sandbox.fails("download nyt11", 2, &["nyt10m"]);
}

#[test]
fn each_shell_completes_commands_and_flags() {
    let sandbox = Sandbox::new();
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        let script = sandbox.ok(&format!("completions {shell}"));
        assert!(["burn-re", "convert", "skip-invalid"].iter().all(|word| script.contains(word)), "{shell}");
    }
    sandbox.fails("completions sh", 2, &["bash"]);
}
