//! The transformer against Python's `transformers`, and fine-tuned on real data.

use crate::tools::{Result, Targets, cargo, number, python, run, shared, train};

pub fn hidden_states() -> Result {
    let python = python(&["torch", "transformers"])?;
    let test = ["test", "--workspace", "--test", "pretrained", "--", "--ignored", "--nocapture"];
    run(cargo().args(test).env("PYTHON", python.get_program()))
}

pub fn fine_tuning(targets: &mut Targets) -> Result {
    let (Some(nyt), Some(semeval)) = (shared("data/nyt10-mini"), shared("data/semeval2010")) else { return Ok(()) };
    let folder = tempfile::tempdir()?;
    let report = train(&nyt, folder.path(), "--encoder transformer", None)?;
    targets.at_least("nyt10-mini, fine-tuned MiniLM", number(&report, "auc")?, 0.85);
    let macro_f1 = |flags| number(&train(&semeval, folder.path(), flags, None)?["test"]["classification"], "macro_f1");
    let (default, tuned) = (macro_f1("--sentence-level")?, macro_f1("--sentence-level --encoder transformer")?);
    targets.at_least("SemEval macro F1, fine-tuned MiniLM against the default", tuned, default);
    Ok(())
}
