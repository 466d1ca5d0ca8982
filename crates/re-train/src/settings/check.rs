//! Refusing settings that are out of range or at odds with each other.

use std::fmt::Debug;
use std::ops::RangeBounds;

use re_denoise::PerturbationKind;
use re_ops::Link;

use super::{BagsKind, EncoderKind, Schedule, Settings};
use crate::{Error, Result};

fn within<T: PartialOrd + Debug>(key: &str, value: T, range: impl RangeBounds<T> + Debug) -> Result<()> {
    refuse(!range.contains(&value), &format!("the setting `{key}` is {value:?}; give a value in {range:?}"))
}

fn refuse(wrong: bool, problem: &str) -> Result<()> {
    if wrong { Err(Error::Settings(problem.into())) } else { Ok(()) }
}

impl Settings {
    /// Says what is wrong with the settings, if anything is.
    pub fn check(&self) -> Result<()> {
        self.tokenizer().check().map_err(|error| Error::Settings(error.to_string()))?;
        for (key, value, most) in [
            ("word_dimension", self.word_dimension, 4096),
            ("feature_bits", self.feature_bits as usize, 24),
            ("position_dimension", self.position_dimension, 256),
            ("heads", self.heads, 32),
            ("significant_words", self.significant_words, 4096),
            ("hidden", self.hidden, 4096),
            ("epochs", self.epochs.unwrap_or(1), 100_000),
            ("patience", self.patience, 100_000),
            ("batch_bags", self.batch_bags, 65_536),
            ("batch_tokens", self.batch_tokens.unwrap_or(1), 1 << 24),
            ("bag_cap", self.bag_cap, 65_536),
        ] {
            within(key, value, 1..=most)?;
        }
        for (key, share) in [
            ("latent_keep", self.latent_keep),
            ("dropout", self.dropout),
            ("token_dropout", self.token_dropout),
            ("word_dropout", self.word_dropout),
            ("name_dropout", self.name_dropout),
            ("averaging", self.averaging),
        ] {
            within(key, share, 0.0..1.0)?;
        }
        for (key, size) in [
            ("word_scale", self.word_scale),
            ("whitening", self.whitening),
            ("position_scale", self.position_scale),
            ("eta", self.eta),
            ("beta", self.beta),
            ("sigma", self.sigma),
            ("soft_trust", self.soft_trust),
            ("discriminative", self.discriminative),
            ("rate", self.rate),
            ("word_rate", self.word_rate),
            ("l2", self.l2),
        ] {
            within(key, size, 0.0..f32::INFINITY)?;
        }
        refuse(self.keep_last && self.epochs.is_none(), "`keep_last` needs a last epoch; give --epochs")?;
        refuse(self.rate == 0.0, "a rate of 0 would learn nothing; give one such as 0.001")?;
        refuse(
            self.link == Link::Sigmoid && matches!(self.bags, BagsKind::Att | BagsKind::Multir | BagsKind::Miml),
            "att, multir and miml give each sentence or bag one label; leave `link` at softmax",
        )?;
        refuse(
            self.perturbation != PerturbationKind::None && !matches!(self.bags, BagsKind::Mmil | BagsKind::Att),
            "only mmil and att have a perturbation; leave `perturbation` at none",
        )?;
        refuse(
            self.discriminative > 0.0 && (self.link == Link::Sigmoid || self.bags == BagsKind::Multir),
            "the discriminative loss adds to a softmax cross-entropy; set link=softmax, with any strategy but multir",
        )?;
        refuse(
            self.transfer && self.encoder == EncoderKind::Features,
            "features have no entity states to transfer from, and use the data's types as they are; leave transfer off",
        )?;
        refuse(
            self.schedule == Schedule::Linear && self.epochs.is_none(),
            "a linear schedule needs an end; give --epochs",
        )
    }
}
