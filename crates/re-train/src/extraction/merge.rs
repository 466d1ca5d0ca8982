//! Joining the facts of several shards of a text.

use std::io::BufRead;
use std::path::Path;

use re_data::files::open_text;
use re_data::text::Documents;
use re_data::{Error, Result};

use super::pool::FactPool;
use super::{ExtractedFact, Pooling, Provenance};

const WHOLE_BAG: &str = "this model scores a pair from all its sentences together (--bags avg, att, att-ra, bag-att \
    or miml), and a shard's facts leave most of them out, so no merge is exact; extract from the whole text in one \
    run, or train with --bags mmil, one or multir";

/// Reads the JSON Lines that runs over parts of a text have written, and gives the facts of one run over all of it.
/// `shards` are files, folders, or `-` for standard input. Their order, and a shard given twice, change nothing.
///
/// # Errors
/// If the result would not be exact: the model does not [pool by the maximum](Pooling::Max), or the runs differ in
/// their model, knowledge base or options.
pub fn merge(shards: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<Vec<ExtractedFact>> {
    let (shards, mut pool, mut first) = (Documents::find(shards)?, FactPool::default(), None);
    if let Some(other) = shards.passed_over().first() {
        return Err(Error::file(other, "only JSON Lines can be merged; move this file, or name the shards one by one"));
    }
    for path in shards.files() {
        for (bytes, line) in open_text(path)?.split(b'\n').zip(1..) {
            let bytes = bytes.map_err(Error::io(path))?;
            if bytes.trim_ascii().is_empty() {
                continue;
            }
            let fact = parse(&bytes).map_err(|problem| Error::line(path, line, problem))?;
            let (run, known) = (fact.run, fact.known);
            let (first_path, first_run, first_known) = *first.get_or_insert((path, run, known));
            let other_kb = pool.add(fact).known != known || known.is_some() != first_known.is_some();
            if let Some(option) = difference(&run, &first_run).or(other_kb.then_some("--kb")) {
                let problem = format!(
                    "this was extracted with another {option} than the facts from {} on; run every shard alike",
                    first_path.display()
                );
                return Err(Error::line(path, line, problem));
            }
        }
    }
    Ok(pool.ranked())
}

fn parse(line: &[u8]) -> Result<ExtractedFact, String> {
    let wrong = |cause: &str| format!("this is not a whole fact ({cause}); give the JSON Lines that `extract` wrote");
    let fact: ExtractedFact = serde_json::from_slice(line).map_err(|error| wrong(&error.to_string()))?;
    match fact.run.pooling {
        Pooling::WholeBag => Err(WHOLE_BAG.into()),
        Pooling::Max if fact.evidence.is_empty() => Err(wrong("it has no evidence")),
        Pooling::Max => Ok(fact),
    }
}

fn difference(run: &Provenance, other: &Provenance) -> Option<&'static str> {
    let differences = [
        ("model", run.model != other.model),
        ("--threshold", run.threshold != other.threshold),
        ("--evidence", run.evidence != other.evidence),
        ("--words", run.words != other.words),
        ("--new-only", run.new_only != other.new_only),
    ];
    differences.into_iter().find_map(|(option, differs)| differs.then_some(option))
}
