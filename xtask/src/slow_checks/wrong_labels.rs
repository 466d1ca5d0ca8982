//! Latent labels on a corpus in which a quarter of the training bags have been given a wrong label.

use std::collections::{BTreeSet, HashMap};
use std::fs;
use std::path::Path;

use rand::SeedableRng;
use rand::rngs::StdRng;
use rand::seq::{IndexedRandom, SliceRandom};
use re_data::tables::{Column, Header, Layout, TableReader};

use super::accuracy::GLOVE;
use crate::tools::{Result, Targets, number, shared, train};

const SEEDS: u64 = 3;
const CHANGES: Layout = Layout {
    columns: &[
        Column::required("head", &[]),
        Column::required("tail", &[]),
        Column::required("distant", &[]),
        Column::required("new", &[]),
    ],
    header: Header::Required,
};

/// A row's first five fields: the ids of the head and the tail, their names, and the label.
type Bag<'a> = [&'a str; 5];

/// Each spoilt bag takes the label of a bag drawn at random. A label that its pair has, or has been given, is drawn
/// again: that would not be wrong, or would join two bags into one.
fn wrong_labels<'a>(bags: &BTreeSet<Bag<'a>>, seed: u64) -> HashMap<Bag<'a>, &'a str> {
    let (mut rng, mut order, mut taken) = (StdRng::seed_from_u64(seed), Vec::from_iter(bags), bags.clone());
    order.shuffle(&mut rng);
    let spoil = |&&bag: &&Bag<'a>| loop {
        let label = order.choose(&mut rng).expect("there are bags")[4];
        if taken.insert([bag[0], bag[1], bag[2], bag[3], label]) {
            break (bag, label);
        }
    };
    order[..order.len() / 4].iter().map(spoil).collect()
}

/// The share of the spoilt bags that the last epoch trained on their first label.
fn restored(wrong: &HashMap<Bag, &str>, run: &Path) -> Result<f64> {
    let rows: Vec<_> = TableReader::open(&run.join("label-changes.tsv"), CHANGES)?.collect::<re_data::Result<_>>()?;
    let last: HashMap<_, _> = rows.iter().map(|row| ([0, 1, 2].map(|column| row.get(column)), row.get(3))).collect();
    let restored = wrong.iter().filter(|&(bag, &given)| last.get(&[bag[2], bag[3], given]) == Some(&bag[4]));
    Ok(restored.count() as f64 / wrong.len() as f64)
}

pub fn run(targets: &mut Targets) -> Result {
    let (Some(nyt), Some(glove)) = (shared("data/nyt10-mini"), shared(GLOVE)) else { return Ok(()) };
    let (text, corpus, run) = (fs::read_to_string(nyt.join("train.txt"))?, tempfile::tempdir()?, tempfile::tempdir()?);
    for file in ["valid.txt", "test.txt"] {
        fs::copy(nyt.join(file), corpus.path().join(file))?;
    }
    let fields = text.lines().map(|line| <[&str; 6]>::try_from(line.splitn(6, '\t').collect::<Vec<_>>()));
    let rows: Option<Vec<(Bag, &str)>> =
        fields.map(|row| row.ok().map(|[bag @ .., sentence]| (bag, sentence))).collect();
    let rows = rows.ok_or("a row of train.txt lacks a field")?;
    let (bags, mut mean_share, mut mean_gain) = (rows.iter().map(|row| row.0).collect(), 0.0, 0.0);
    for seed in 0..SEEDS {
        let wrong = wrong_labels(&bags, seed);
        let line = |(bag, sentence): &(Bag, &str)| {
            format!("{}\t{}\t{sentence}\n", bag[..4].join("\t"), wrong.get(bag).unwrap_or(&bag[4]))
        };
        fs::write(corpus.path().join("train.txt"), rows.iter().map(line).collect::<String>())?;
        let auc = |labels: &str| {
            let flags = format!("--preset paper --epochs 20 --seed {seed} --labels {labels}");
            number(&train(corpus.path(), run.path(), &flags, Some(&glove))?, "auc")
        };
        let (distant, latent, share) = (auc("distant")?, auc("latent")?, restored(&wrong, run.path())?);
        println!("seed {seed}: AUC {distant:.4} distant, {latent:.4} latent; restored {share:.4} of {}", wrong.len());
        mean_share += share / SEEDS as f64;
        mean_gain += (latent - distant) / SEEDS as f64;
    }
    targets.at_least("the share of wrong labels that latent labels restore", mean_share, 0.55);
    targets.at_least("their gain in AUC over distant labels", mean_gain, 0.01);
    Ok(())
}
