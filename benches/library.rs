//! Repeats a run through the library, and times single sentences. `cargo xtask bench --parts library` calls it.

use std::hint::black_box;
use std::time::Instant;

use burn_re::data::{MentionReader, ReadOptions};
use burn_re::train::PredictOptions;
use burn_re::{Corpus, Extractor, Trainer};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).filter(|argument| argument != "--bench").collect();
    let [corpus, run] = &arguments[..] else { return Err("usage: cargo bench --bench library -- CORPUS RUN".into()) };
    let (corpus, extractor) = (Corpus::find(corpus)?, Extractor::load(run)?);

    // Each sentence gives one fact, with its evidence and significant words.
    let (options, mut times) =
        (PredictOptions { threshold: Some(0.0), top: Some(1), ..PredictOptions::default() }, Vec::new());
    for row in MentionReader::open(&corpus.train, &ReadOptions::default())?.take(2000) {
        let (mention, started) = (row?.1, Instant::now());
        black_box(extractor.predict(&extractor.dataset([mention])?, &options)?);
        times.push(started.elapsed());
    }
    times.sort();

    let settings = serde_json::from_value(extractor.settings().clone().into())?;
    let mut figures = serde_json::to_value(Trainer::new(settings).train(&corpus)?.report)?;
    figures["sentence_us"] = (times[times.len() / 2].as_secs_f64() * 1e6).into();
    println!("{figures}");
    Ok(())
}
