//! Trains the latent-label paper's system, and shows labels that it corrected.
//!
//! It takes a folder or `--download`, as `nyt10_qare_mmil` does, and otherwise trains on the synthetic sample.

mod common;

use burn_re::train::{BagsKind, EncoderKind, LabelsKind, Preset};
use burn_re::{BackendChoice, Runtime, Settings, Trainer};

fn main() -> std::process::ExitCode {
    common::run(|corpus| {
        let mut settings = Settings::new(Preset::Paper, EncoderKind::Pcnn, BagsKind::Att, LabelsKind::Latent);
        settings.discriminative = 1.0;
        // Correction should start once the model has learnt the relations, and a small corpus has few steps an epoch.
        (settings.warm_up, settings.epochs) = (12, Some(20));

        let runtime = Runtime::choose(BackendChoice::Auto)?;
        let mut outcome = Trainer::new(settings).runtime(runtime).notices(common::show).train(&corpus)?;
        common::print_scores(&outcome.report);

        println!("\n{} labels were changed. The surest changes:", outcome.label_changes.len());
        outcome.label_changes.sort_by(|a, b| b.confidence.total_cmp(&a.confidence));
        for change in outcome.label_changes.iter().take(5) {
            println!("{} / {}: {} -> {}", change.head, change.tail, change.old.join(", "), change.new.join(", "));
            println!("    {}", change.sentence);
        }
        Ok(())
    })
}
