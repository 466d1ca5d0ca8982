//! Times labelling with a million names, on invented text of several sizes.

use std::error::Error;
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;
use std::time::Instant;

use rand::prelude::*;
use rand::rngs::Xoshiro256PlusPlus;
use re_data::labelling::{LabelOptions, label};
use re_data::text::Documents;
use re_data::{Entities, KnowledgeBase};

const NAMES: usize = 1_000_000;
const VOCABULARY: f64 = 50_000.0;
const SYLLABLES: [&str; 20] = [
    "a", "be", "co", "di", "e", "fa", "go", "hi", "in", "jo", "ka", "le", "mu", "no", "or", "pe", "ra", "si", "tu",
    "ve",
];

/// A different word for each number.
fn word(number: usize) -> String {
    let digits = std::iter::successors(Some(number), |rest| Some(rest / SYLLABLES.len()).filter(|&rest| rest > 0));
    digits.map(|digit| SYLLABLES[digit % SYLLABLES.len()]).collect()
}

/// Facts relate name 0 to name 1, name 2 to name 3, and so on.
fn write_kb(path: &Path, names: &[String]) -> io::Result<()> {
    let mut out = BufWriter::new(File::create(path)?);
    for (fact, pair) in names.chunks(2).enumerate() {
        writeln!(out, "{},relation-{},{}", pair[0], fact % 50, pair[1])?;
    }
    out.flush()
}

/// Sentences of 28 words in Zipf's proportions, with 0 to 3 names drawn evenly, which is the worst case for caches.
/// Where there are two names or more, the first two are related in one case out of five.
fn write_text(path: &Path, names: &[String], bytes: usize) -> io::Result<()> {
    let random = &mut Xoshiro256PlusPlus::seed_from_u64(0);
    let vocabulary: Vec<String> = (0..=VOCABULARY as usize).map(word).collect();
    let (mut out, mut written) = (BufWriter::new(File::create(path)?), 0);
    while written < bytes {
        let mut words: Vec<&str> = (0..28).map(|_| &*vocabulary[VOCABULARY.powf(random.random()) as usize]).collect();
        let mut chosen = [(); 3].map(|()| random.random_range(0..NAMES));
        if random.random_bool(0.2) {
            chosen[1] = chosen[0] ^ 1;
        }
        for &name in &chosen[..random.random_range(0..=3)] {
            words.insert(random.random_range(0..words.len()), &names[name]);
        }
        let sentence = format!("The {}.{}", words.join(" "), if random.random_bool(0.2) { "\n\n" } else { " " });
        out.write_all(sentence.as_bytes())?;
        written += sentence.len();
    }
    out.into_inner()?.sync_all()
}

/// Prints one line for each size. The time runs from opening the knowledge base to the corpus being on disk.
pub fn run(megabytes: &[usize]) -> Result<(), Box<dyn Error>> {
    let folder = tempfile::tempdir()?;
    let [kb, text, corpus] = ["kb.csv", "text.txt", "corpus"].map(|name| folder.path().join(name));
    let names: Vec<String> = (0..NAMES).map(|name| format!("B{} D{}", word(name % 5003), word(name / 7))).collect();
    write_kb(&kb, &names)?;
    for &size in megabytes {
        write_text(&text, &names, size * 1_000_000)?;
        let start = Instant::now();
        let kb = KnowledgeBase::read(&kb, Entities::default())?;
        let coverage = label(&kb, &Documents::find([&text])?, &corpus, &LabelOptions::default(), |_| ())?;
        let seconds = start.elapsed().as_secs_f64();
        let (speed, rows) = (size as f64 / seconds, coverage.train.rows + coverage.valid.rows + coverage.test.rows);
        println!("{size} MB, {} names: {seconds:.2} s, {speed:.0} MB/s, {rows} rows", coverage.names);
        std::fs::remove_dir_all(&corpus)?;
    }
    Ok(())
}
