//! Other people's files, read from `../shared/data` where that is present.

use std::path::{Path, PathBuf};

use re_data::{Corpus, Dataset, ReadOptions, Tokenizer, WordVectors, read_labels};

fn data() -> Option<PathBuf> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/data");
    if !folder.is_dir() {
        eprintln!("skipped: ../shared/data is absent");
    }
    folder.is_dir().then_some(folder)
}

#[test]
fn corpora_load_whole() {
    let Some(data) = data() else { return };
    for (name, rows, labels) in [
        ("nyt10-mini", [24_098, 2_386, 8_251], 58),
        ("gids-mini", [5_196, 467, 1_864], 5),
        ("semeval2010", [6_507, 1_493, 2_717], 19),
    ] {
        let corpus = Corpus::find(data.join(name)).unwrap();
        let splits = [corpus.train, corpus.valid.unwrap(), corpus.test.unwrap()];
        let splits = splits.map(|path| Dataset::read(path, &Tokenizer::default(), &ReadOptions::default()).unwrap());
        assert_eq!(splits.each_ref().map(|split| split.rows.len()), rows, "{name}");
        assert_eq!(read_labels(corpus.labels.unwrap(), None).unwrap().len(), labels, "{name}");
        if name == "nyt10-mini" {
            assert_eq!((splits[0].pairs.len(), splits[0].relations.len()), (7_853, 25));
        }
    }
}

#[test]
fn vectors_load_whole() {
    let Some(data) = data() else { return };
    for (name, words, dimension) in [("vectors/glove.6B.50d.top13k.txt", 13_330, 50)] {
        let vectors = WordVectors::read(data.join(name)).unwrap();
        assert_eq!(
            (vectors.words.len(), vectors.dimension, vectors.values.len()),
            (words, dimension, words * dimension)
        );
    }
}
