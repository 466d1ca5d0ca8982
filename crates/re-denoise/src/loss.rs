//! Losses as sums and counts, so that a step cut into shards has the mean of the whole.

use burn::prelude::*;
use re_ops::{OpsBackend, from_vec, mean_over};

/// `weight · Σ losses / Σ counts`.
#[derive(Debug, Clone)]
pub struct LossTerm<B: Backend> {
    /// `[any]`
    pub losses: Tensor<B, 1>,
    /// `[any]`; carries no gradient.
    pub counts: Tensor<B, 1>,
    /// The term's share of the whole loss.
    pub weight: f32,
}

impl<B: OpsBackend> LossTerm<B> {
    /// The sum of the losses, `[any]`, over a count that the host knows.
    pub fn over(losses: Tensor<B, 1>, count: usize) -> Self {
        Self { counts: from_vec(vec![count as f32], [1], &losses.device()), losses, weight: 1.0 }
    }
}

/// The sum of one or more terms, `[1]`.
pub fn total_loss<B: OpsBackend>(terms: impl IntoIterator<Item = LossTerm<B>>) -> Tensor<B, 1> {
    let means = terms.into_iter().map(|term| mean_over(term.losses, term.counts, term.weight));
    means.reduce(Tensor::add).expect("a loss has a term")
}
