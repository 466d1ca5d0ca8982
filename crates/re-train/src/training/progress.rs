//! Feeding burn-train's renderers.

use std::sync::Arc;

use burn::data::dataloader::Progress;
use burn::train::metric::state::{FormatOptions, NumericMetricState};
use burn::train::metric::{MetricDefinition, MetricEntry, MetricId, NumericAttributes};
use burn::train::renderer::{MetricState, MetricsRenderer, ProgressType, TrainingProgress};

use super::EpochRecord;

/// Each metric's name, and whether more of it is better.
const METRICS: [(&str, bool); 5] =
    [("loss", false), ("true share", true), ("labels changed", false), ("sentences/s", true), ("valid AUC", true)];

pub(super) struct Reporter {
    renderer: Box<dyn MetricsRenderer>,
    states: [NumericMetricState; METRICS.len()],
}

fn id(name: &str) -> MetricId {
    MetricId::new(Arc::new(name.into()))
}

impl Reporter {
    pub fn new(mut renderer: Box<dyn MetricsRenderer>) -> Self {
        for (name, higher_is_better) in METRICS {
            let attributes = NumericAttributes { unit: None, higher_is_better }.into();
            renderer.register_metric(MetricDefinition {
                metric_id: id(name),
                name: name.into(),
                description: None,
                attributes,
            });
        }
        Self { renderer, states: Default::default() }
    }

    /// Shows an epoch so far. Once it is `finished`, that goes to the renderer as validation.
    pub fn show(&mut self, record: &EpochRecord, steps: Progress, epochs: usize, finished: bool) {
        let rate = record.sentences as f64 / record.seconds;
        let values = [
            Some(record.loss),
            record.true_share,
            record.label_changes.map(|count| count as f64),
            Some(rate.round()),
            record.valid_auc,
        ];
        for (((name, _), state), value) in METRICS.iter().zip(&mut self.states).zip(values) {
            let Some(value) = value else { continue };
            state.reset();
            let entry = MetricEntry::new(
                id(name),
                state.update(value, 1, FormatOptions::new(Arc::new((*name).into())).precision(4)),
            );
            let state = MetricState::Numeric(entry, state.current_value());
            if finished { self.renderer.update_valid(state) } else { self.renderer.update_train(state) }
        }
        let epochs = Progress::new(record.epoch, epochs.max(record.epoch));
        let indicators = vec![ProgressType::Detailed { tag: "Epoch".into(), progress: epochs.clone() }];
        let progress =
            TrainingProgress { iteration: Some(steps.items_processed), progress: Some(steps), global_progress: epochs };
        if finished {
            self.renderer.render_valid(progress, indicators)
        } else {
            self.renderer.render_train(progress, indicators)
        }
    }
}

impl Drop for Reporter {
    fn drop(&mut self) {
        // A renderer that cannot close is no reason to lose a trained model.
        let _ = self.renderer.on_train_end(None);
    }
}
