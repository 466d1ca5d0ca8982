//! The settings that are a choice among names.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

/// Where the defaults come from.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Preset {
    /// Our most accurate recipe.
    #[default]
    Best,
    /// The settings of the papers.
    Paper,
}

/// What turns a mention into a vector.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum EncoderKind {
    /// Question answering by the two entities.
    #[default]
    Qare,
    /// A convolution and a maximum.
    Cnn,
    /// A convolution and a maximum over each of three pieces.
    Pcnn,
    /// An LSTM in both directions.
    Bilstm,
    /// A GRU in both directions, with word attention.
    Bigru,
    /// BiGRU on a subtree of the parse, with transfer from entity types.
    Stpre,
    /// A pretrained BERT-family model, fine-tuned.
    Transformer,
    /// Hashed lexical and syntactic features.
    Features,
}

/// How a bag's sentences are trained and scored together.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum BagsKind {
    /// Every sentence near the most probable one.
    #[default]
    Mmil,
    /// The most probable sentence.
    One,
    /// The mean.
    Avg,
    /// Selective attention.
    Att,
    /// Relation-aware attention.
    AttRa,
    /// That, and then attention among bags.
    BagAtt,
    /// A perceptron over labellings of the sentences.
    Multir,
    /// Hard EM over the sentences' labels.
    Miml,
}

/// Which label a bag is trained on.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum LabelsKind {
    /// The one it was given.
    #[default]
    Distant,
    /// The one that the model has grown most confident of.
    Latent,
    /// The model's own, unless the given one comes close.
    Soft,
}

/// How the rate changes in a phase of training.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Schedule {
    /// It does not.
    Constant,
    /// It rises over the first twentieth of the steps, then falls to zero. Needs a set number of epochs.
    Linear,
}

/// Where the word vectors start.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
pub enum Vectors {
    /// At random: `random`.
    Random,
    /// From skip-gram on the training text: `skipgram`.
    Skipgram,
    /// From a pretrained transformer, by its name or folder: `hf:MODEL`.
    Distilled(String),
    /// From a file.
    File(PathBuf),
}

impl From<String> for Vectors {
    fn from(text: String) -> Self {
        match (text.as_str(), text.strip_prefix("hf:")) {
            ("random", _) => Self::Random,
            ("skipgram", _) => Self::Skipgram,
            (_, Some(model)) => Self::Distilled(model.into()),
            _ => Self::File(text.into()),
        }
    }
}

impl From<Vectors> for String {
    fn from(vectors: Vectors) -> Self {
        match vectors {
            Vectors::Random => "random".into(),
            Vectors::Skipgram => "skipgram".into(),
            Vectors::Distilled(model) => format!("hf:{model}"),
            Vectors::File(path) => path.display().to_string(),
        }
    }
}
