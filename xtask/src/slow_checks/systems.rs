//! Every system of the two papers learns on real data, and the main baselines reach their scores.

use super::accuracy::{GLOVE, mean_auc};
use crate::tools::{Result, Targets, burn_re, json, number, shared};

/// STPRE needs a parse, which these corpora lack.
const SYSTEMS: &str = "mintz multir miml-re qare+mmil qare+one qare+avg qare+att qare+att-ra qare+bag-att qare+multir \
    qare+miml qare+mmil+transfer qare+mmil+latent qare+mmil+soft cnn+att pcnn+one pcnn+att pcnn+att-ra pcnn+bag-att \
    pcnn+att+soft pcnn+att+latent+dl bilstm+att bigru+att";

pub fn run(targets: &mut Targets) -> Result {
    let (Some(nyt), Some(gids), Some(glove)) = (shared("data/nyt10-mini"), shared("data/gids-mini"), shared(GLOVE))
    else {
        return Ok(());
    };
    for (encoder, target) in [("pcnn", 0.70), ("bilstm", 0.687)] {
        let flags = format!("--preset paper --epochs 15 --encoder {encoder} --bags att");
        targets.at_least(&format!("nyt10-mini, {encoder}+att"), mean_auc(&nyt, &flags, Some(&glove))?.0, target);
    }
    let (folder, mut compare) = (tempfile::tempdir()?, burn_re()?);
    compare
        .arg("compare")
        .arg(gids)
        .args(SYSTEMS.split(' '))
        .arg("--vectors")
        .arg(glove)
        .arg("--out")
        .arg(folder.path());
    let results = json(compare.args("--preset paper --epochs 8 --seeds 1 --json".split(' ')))?;
    for row in results["systems"].as_array().ok_or("the comparison has no systems")? {
        let name = row["system"].as_str().unwrap_or_default();
        targets.at_least(&format!("gids-mini, {name}"), number(&row["auc"], "mean")?, 0.55);
    }
    Ok(())
}
