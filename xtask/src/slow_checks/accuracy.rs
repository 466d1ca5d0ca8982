//! Test AUC on real data, as means of three seeds.

use std::collections::HashSet;
use std::fs;
use std::path::Path;

use rand::SeedableRng;
use rand::rngs::StdRng;
use rand::seq::SliceRandom;

use crate::tools::{Result, Targets, number, shared, train};

pub const GLOVE: &str = "data/vectors/glove.6B.50d.top13k.txt";
const SEEDS: u32 = 3;

/// The mean test AUC, and the longest run's seconds.
pub fn mean_auc(corpus: &Path, flags: &str, vectors: Option<&Path>) -> Result<(f64, f64)> {
    let (run, mut total, mut longest) = (tempfile::tempdir()?, 0.0, 0.0_f64);
    for seed in 0..SEEDS {
        let started = std::time::Instant::now();
        total += number(&train(corpus, run.path(), &format!("{flags} --seed {seed}"), vectors)?, "auc")?;
        longest = longest.max(started.elapsed().as_secs_f64());
    }
    Ok((total / f64::from(SEEDS), longest))
}

pub fn paper(targets: &mut Targets) -> Result {
    let (Some(nyt), Some(glove)) = (shared("data/nyt10-mini"), shared(GLOVE)) else { return Ok(()) };
    targets.at_least("nyt10-mini, QARE + MMIL", mean_auc(&nyt, "--preset paper --epochs 15", Some(&glove))?.0, 0.67);
    Ok(())
}

pub fn recipe(targets: &mut Targets) -> Result {
    let (Some(nyt), Some(gids), Some(glove)) = (shared("data/nyt10-mini"), shared("data/gids-mini"), shared(GLOVE))
    else {
        return Ok(());
    };
    let scratch = tempfile::tempdir()?;
    for (name, corpus, target) in [("nyt10-mini", &nyt, 0.81), ("gids-mini", &gids, 0.89)] {
        // The time is that of a run whose vectors are cached.
        train(corpus, scratch.path(), "--epochs 1", None)?;
        let (auc, seconds) = mean_auc(corpus, "", None)?;
        targets.at_least(&format!("{name}, the default"), auc, target);
        targets.at_most(&format!("{name}, seconds a run"), seconds, 60.0);
    }
    let text = fs::read_to_string(nyt.join("train.txt"))?;
    let rows: Vec<Vec<&str>> = text.lines().map(|line| line.split('\t').collect()).collect();
    for (name, train) in [("94% NA", mostly_na(&rows)), ("500 bags", few_bags(&rows))] {
        let corpus = scratch.path().join(name);
        fs::create_dir(&corpus)?;
        fs::write(corpus.join("train.txt"), train)?;
        ["valid.txt", "test.txt"].iter().try_for_each(|file| fs::copy(nyt.join(file), corpus.join(file)).map(drop))?;
        let (pcnn, _) = mean_auc(&corpus, "--preset paper --encoder pcnn --bags att", Some(&glove))?;
        targets.at_least(&format!("{name}, the default against PCNN + ATT"), mean_auc(&corpus, "", None)?.0, pcnn);
    }
    Ok(())
}

/// The distinct keys in a seeded order.
fn shuffled<K: Ord>(keys: impl Iterator<Item = K>) -> Vec<K> {
    let mut keys = Vec::from_iter(keys.collect::<std::collections::BTreeSet<_>>());
    keys.shuffle(&mut StdRng::seed_from_u64(0));
    keys
}

/// A quarter of the related pairs, and the NA pairs again and again under new ids until they are 94% of all.
fn mostly_na(rows: &[Vec<&str>]) -> String {
    let (na, related): (Vec<_>, Vec<_>) = rows.iter().partition(|row| row[4] == "NA");
    let (na_pairs, related_pairs) =
        (shuffled(na.iter().map(|row| &row[..2])), shuffled(related.iter().map(|row| &row[..2])));
    let kept: HashSet<_> = related_pairs[..related_pairs.len() / 4].iter().copied().collect();
    let mut text: String =
        related.iter().filter(|row| kept.contains(&row[..2])).map(|row| row.join("\t") + "\n").collect();
    let wanted: Vec<_> = na_pairs.iter().copied().cycle().take(kept.len() * 94 / 6).collect();
    for (copy, pairs) in wanted.chunks(na_pairs.len()).enumerate() {
        let pairs: HashSet<_> = pairs.iter().copied().collect();
        text.extend(
            na.iter().filter(|row| pairs.contains(&row[..2])).map(|row| format!("{copy}:{}\n", row.join("\t"))),
        );
    }
    text
}

fn few_bags(rows: &[Vec<&str>]) -> String {
    let kept: HashSet<_> = shuffled(rows.iter().map(|row| [row[0], row[1], row[4]])).into_iter().take(500).collect();
    rows.iter().filter(|row| kept.contains(&[row[0], row[1], row[4]])).map(|row| row.join("\t") + "\n").collect()
}
