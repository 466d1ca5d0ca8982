//! The labels that a label strategy changed.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::Path;

use re_data::tables::{Column, Header, Layout, Row, TableReader};
use re_data::{Error, Result};
use serde::Serialize;

const MOST_MOVES: usize = 8;
const LAYOUT: Layout = Layout {
    columns: &[
        Column::required("epoch", &[]),
        Column::optional("head", &[]),
        Column::optional("tail", &[]),
        Column::required("old", &[]),
        Column::required("new", &[]),
        Column::required("confidence", &[]),
        Column::optional("sentence", &[]),
    ],
    header: Header::Required,
};

#[derive(Serialize)]
struct Change {
    epoch: String,
    head: String,
    tail: String,
    old: String,
    new: String,
    confidence: f64,
    sentence: String,
}

#[derive(Serialize)]
pub(super) struct Changes {
    /// The old label, the new one and how often, the commonest first.
    moves: Vec<([String; 2], usize)>,
    surest: Vec<Change>,
}

impl Changes {
    pub fn read(path: &Path, most: usize) -> Result<Self> {
        let change = |row: Result<Row>| {
            let row = row?;
            let [epoch, head, tail, old, new, confidence, sentence] = std::array::from_fn(|at| row.get(at).to_owned());
            let damaged = |_| Error::line(path, row.line, "the confidence is not a number; correct or remove the row");
            Ok(Change { epoch, head, tail, old, new, confidence: confidence.parse().map_err(damaged)?, sentence })
        };
        let mut surest: Vec<Change> = TableReader::open(path, LAYOUT)?.map(change).collect::<Result<_>>()?;
        let mut counts = BTreeMap::new();
        surest.iter().for_each(|change| *counts.entry([change.old.clone(), change.new.clone()]).or_default() += 1);
        let mut moves: Vec<_> = counts.into_iter().collect();
        moves.sort_by_key(|&(_, count)| Reverse(count));
        moves.truncate(MOST_MOVES);
        surest.sort_by(|a, b| b.confidence.total_cmp(&a.confidence));
        surest.truncate(most);
        Ok(Self { moves, surest })
    }
}
