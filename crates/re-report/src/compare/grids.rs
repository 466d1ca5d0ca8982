//! The tables and figures of the two papers.

/// The systems of one table or figure. They start from the papers' settings, unless a preset is given.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct NamedGrid {
    /// What a user calls it.
    pub name: &'static str,
    /// What it shows, and where the paper has it.
    pub about: &'static str,
    /// Each system is one choice from each list, where a list is separated by spaces and `-` adds nothing.
    choices: &'static [&'static str],
    /// The measures that the paper gives, separated by spaces.
    columns: &'static str,
}

const ONE_TWO_ALL: &str = "auc one_mean two_mean all_mean";
const TOP: &str = "auc p@100 p@200 p@300 p@mean";
const AGAINST_NA: &str = "auc label_changes fp@100 fn@100 fp@300 fn@300";

/// Every named grid.
pub const NAMED_GRIDS: [NamedGrid; 10] = [
    NamedGrid {
        name: "qare-systems",
        about: "QARE+MMIL and its baselines (Table 4, Figure 6); STPRE needs a parse",
        choices: &["pcnn+one pcnn+att pcnn+att+soft stpre pcnn+bag-att bigru+att qare+mmil+transfer"],
        columns: "auc one_p@100 two_p@100 all_p@100",
    },
    NamedGrid {
        name: "qare-encoders",
        about: "the encoders' precision and cost (Table 5)",
        choices: &["pcnn bigru bilstm qare", "one att"],
        columns: "auc p@100 p@200 p@300 epoch_s peak_mb",
    },
    NamedGrid {
        name: "qare-bags",
        about: "the bag strategies under each encoder (Table 7)",
        choices: &["pcnn bigru qare", "one att att-ra mmil"],
        columns: ONE_TWO_ALL,
    },
    NamedGrid {
        name: "qare-false",
        about: "MMIL with and without its false sentences (Table 8)",
        choices: &["pcnn bigru qare", "mmil", "- no-false"],
        columns: ONE_TWO_ALL,
    },
    NamedGrid {
        name: "qare-perturbation",
        about: "ATT and MMIL with and without a perturbation (Table 9)",
        choices: &["pcnn bigru qare", "att+perturbation=random mmil mmil+perturbation=none"],
        columns: TOP,
    },
    NamedGrid {
        name: "qare-eta",
        about: "the sweep over MMIL's threshold (Figure 7)",
        choices: &["pcnn qare", "mmil", "eta=0 eta=0.01 eta=0.03 eta=0.05 eta=0.1 eta=0.3"],
        columns: "valid_auc auc p@mean true_share",
    },
    NamedGrid {
        name: "qare-transfer",
        about: "with and without transfer from entity types (Figure 8)",
        choices: &["bigru+att qare+mmil", "- transfer"],
        columns: TOP,
    },
    NamedGrid {
        name: "latent-systems",
        about: "latent labels and their baselines (Tables 1 and 2, Figure 4)",
        choices: &["mintz multir miml-re pcnn+one cnn+att pcnn+att bilstm+att pcnn+att+soft cnn+att+latent+dl \
             pcnn+att+latent+dl bilstm+att+latent+dl"],
        columns: "auc p@r0.1 p@r0.2 p@r0.3 p@r0.4 one_mean two_mean all_mean",
    },
    NamedGrid {
        name: "latent-ablation",
        about: "latent labels and the discriminative loss, each alone and together (Figure 5, Table 3)",
        choices: &["cnn pcnn bilstm", "att", "- latent", "- dl"],
        columns: AGAINST_NA,
    },
    NamedGrid {
        name: "latent-epochs",
        about: "the curve as latent labels take hold, with and without the discriminative loss (Figure 6)",
        choices: &["pcnn+att+latent", "- dl", "keep_last=true", "epochs=5 epochs=6 epochs=8 epochs=10"],
        columns: AGAINST_NA,
    },
];

impl NamedGrid {
    /// The names of its systems.
    pub fn systems(&self) -> Vec<String> {
        self.choices.iter().fold(vec![String::new()], |starts, choices| {
            let with = |start: &String, choice: &str| match (start.as_str(), choice) {
                (start, "-") => start.into(),
                ("", choice) => choice.into(),
                (start, choice) => format!("{start}+{choice}"),
            };
            starts.iter().flat_map(|start| choices.split_whitespace().map(|choice| with(start, choice))).collect()
        })
    }

    pub(super) fn columns(&self) -> impl Iterator<Item = &'static str> {
        self.columns.split_whitespace()
    }
}
