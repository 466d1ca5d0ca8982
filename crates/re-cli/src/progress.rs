//! Progress on standard error: a live view in a terminal, and a line an epoch anywhere.

use burn_re::burn::train::metric::{MetricDefinition, MetricId};
use burn_re::burn::train::renderer::{
    EvaluationName, EvaluationProgress, MetricState, MetricsRenderer, MetricsRendererEvaluation,
    MetricsRendererTraining, ProgressType, TrainingProgress,
};
use burn_re::train::Notice;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::output::{note, warn};

/// A bar that draws only in a terminal, and leaves nothing behind.
pub fn bar(template: &str) -> ProgressBar {
    let style = ProgressStyle::with_template(template).expect("the templates are ours").progress_chars("━╸ ");
    ProgressBar::no_length().with_style(style).with_finish(ProgressFinish::AndClear)
}

/// Shows a trainer's notices.
pub fn notices() -> impl Fn(Notice) + Send + Sync + 'static {
    let bar = bar("{msg} {wide_bar} {pos}/{len} {eta}");
    move |notice| match notice {
        Notice::Progress { done, total, .. } if done >= total => bar.finish_and_clear(),
        Notice::Progress { task, done, total } => {
            bar.set_message(task);
            bar.set_length(total as u64);
            bar.set_position(done as u64);
        }
        Notice::Warning(warning) => warn([warning]),
        Notice::Info(news) => note(news),
        _ => {}
    }
}

/// A burn-train renderer that keeps standard output free for results.
#[derive(Default)]
pub struct Renderer {
    bar: Option<ProgressBar>,
    names: Vec<(MetricId, String)>,
    line: String,
}

impl Renderer {
    fn add(&mut self, state: MetricState) {
        let MetricState::Numeric(entry, value) = state else { return };
        let name = self.names.iter().find(|(id, _)| *id == entry.metric_id).map_or("", |(_, name)| name);
        let decimals = if value.current().fract() == 0.0 { 0 } else { 4 };
        self.line += &format!("   {name} {:.decimals$}", value.current());
    }
}

impl MetricsRendererTraining for Renderer {
    fn update_train(&mut self, state: MetricState) {
        self.add(state);
    }

    fn update_valid(&mut self, state: MetricState) {
        self.add(state);
    }

    fn render_train(&mut self, at: TrainingProgress, _: Vec<ProgressType>) {
        let bar = self.bar.get_or_insert_with(|| bar("epoch {prefix:>3} {bar:24} {eta:>3}{wide_msg}"));
        bar.set_prefix(at.global_progress.items_processed.to_string());
        bar.set_message(std::mem::take(&mut self.line));
        if let Some(steps) = at.progress {
            bar.set_length(steps.items_total as u64);
            bar.set_position(steps.items_processed as u64);
        }
    }

    fn render_valid(&mut self, at: TrainingProgress, _: Vec<ProgressType>) {
        self.bar = None;
        note(format_args!("epoch {:3}{}", at.global_progress.items_processed, std::mem::take(&mut self.line)));
    }
}

/// The test split is reported as a result, not as progress.
impl MetricsRendererEvaluation for Renderer {
    fn update_test(&mut self, _: EvaluationName, _: MetricState) {}

    fn render_test(&mut self, _: EvaluationProgress, _: Vec<ProgressType>) {}
}

impl MetricsRenderer for Renderer {
    fn manual_close(&mut self) {}

    fn register_metric(&mut self, definition: MetricDefinition) {
        self.names.push((definition.metric_id, definition.name));
    }
}
