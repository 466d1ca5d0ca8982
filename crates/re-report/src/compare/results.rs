//! What a comparison found.

use std::collections::BTreeMap;
use std::path::PathBuf;

use re_train::{Report, Result};
use serde::Serialize;

use super::{Job, Plan, System, measures};
use crate::plot::{self, Kind, Line};

/// A mean curve has a point at every multiple of one over this in recall.
const RECALL_STEPS: usize = 200;

/// A measure over the runs of a system.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Spread {
    /// The mean.
    pub mean: f64,
    /// The sample standard deviation, if there are two runs or more.
    pub sd: Option<f64>,
}

impl Spread {
    /// That of one or more values.
    pub fn of(values: &[f64]) -> Self {
        let count = values.len() as f64;
        let mean = values.iter().sum::<f64>() / count;
        let squares: f64 = values.iter().map(|value| (value - mean).powi(2)).sum();
        Self { mean, sd: (values.len() > 1).then(|| (squares / (count - 1.0)).sqrt()) }
    }
}

/// One row of the table.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct SystemResults {
    /// The system's name.
    pub system: String,
    /// By name, each measure that every run has.
    #[serde(flatten)]
    pub measures: BTreeMap<String, Spread>,
    /// The folders of its runs.
    pub runs: Vec<PathBuf>,
    /// Its settings, by key.
    pub settings: serde_json::Map<String, serde_json::Value>,
    /// Recall, and the runs' mean precision there.
    #[serde(skip)]
    pub curve: Vec<(f64, f64)>,
}

impl SystemResults {
    pub(super) fn read(system: &System, jobs: &[Job]) -> Result<Self> {
        let reports: Vec<Report> = jobs.iter().map(|job| crate::read_report(&job.folder)).collect::<Result<_>>()?;
        let over_runs = |read: &dyn Fn(&Report) -> Option<f64>| {
            Some(Spread::of(&reports.iter().map(read).collect::<Option<Vec<_>>>()?))
        };
        let point = |step: usize| {
            let recall = step as f64 / RECALL_STEPS as f64;
            let precision =
                |run: &Report| Some(run.test.as_ref()?.curve.iter().find(|point| point.recall >= recall)?.precision);
            Some((recall, over_runs(&precision)?.mean))
        };
        let measures = measures::all().into_iter();
        Ok(Self {
            system: system.name.clone(),
            measures: measures.filter_map(|measure| Some((measure.name, over_runs(&measure.read)?))).collect(),
            runs: jobs.iter().map(|job| job.folder.clone()).collect(),
            settings: system.settings.to_map(),
            curve: (1..=RECALL_STEPS).map_while(point).collect(),
        })
    }
}

/// A system that could not be trained.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Failed {
    /// Its name.
    pub system: String,
    /// The cause, then the remedy.
    pub problem: String,
}

/// The result of a comparison. Its `Display` is the table.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Results {
    /// The rows: in the plan's order, or the best first if they are ranked.
    pub systems: Vec<SystemResults>,
    /// The systems that have no row.
    pub failed: Vec<Failed>,
    /// The number of folds, if the scores are those of held-out folds and not of the test split.
    pub folds: Option<usize>,
    /// The measure that a grid was ranked on: `valid_auc`, or `auc` on folds. It is never a test score.
    pub ranked_on: Option<&'static str>,
    /// The measures that people are shown.
    #[serde(skip)]
    pub(super) columns: Vec<String>,
    /// Whether the user named them.
    #[serde(skip)]
    pub(super) only_these_columns: bool,
}

impl Results {
    pub(super) fn new(mut systems: Vec<SystemResults>, failed: Vec<Failed>, plan: &Plan, columns: Vec<String>) -> Self {
        let measure = if plan.folds.is_some() { "auc" } else { "valid_auc" };
        let score = |row: &SystemResults| row.measures.get(measure).map_or(f64::MIN, |spread| spread.mean);
        let ranks = plan.is_ranked() && systems.iter().any(|row| row.measures.contains_key(measure));
        if ranks {
            systems.sort_by(|a, b| score(b).total_cmp(&score(a)));
        }
        let (ranked_on, only_these_columns) = (ranks.then_some(measure), !plan.columns.is_empty());
        Self { systems, failed, folds: plan.folds, ranked_on, columns, only_these_columns }
    }

    /// Each system's mean precision-recall curve, as SVG. Nothing, if there was neither a test split nor folds.
    pub fn curves(&self) -> Option<String> {
        let line = |(colour, row): (usize, &SystemResults)| Line {
            name: row.system.clone(),
            colour,
            points: row.curve.clone(),
        };
        plot::chart(Kind::Curve, &self.systems.iter().enumerate().map(line).collect::<Vec<_>>(), [820, 560])
    }
}
