//! Small operations on each value.

use burn::prelude::*;

use crate::backend::{erase, from_vec, kernel, ranked};
use crate::{Op, OpsBackend};

/// `first + second`. On a GPU, Burn's own sum compiles a new kernel for each of the smaller sizes that it meets.
///
/// # Shapes
/// - first, second, output: `[rows, width]`
pub fn add<B: OpsBackend>(first: Tensor<B, 2>, second: Tensor<B, 2>) -> Tensor<B, 2> {
    assert_eq!(first.dims(), second.dims(), "the shapes of a sum's terms");
    match kernel::<B, 1>(&Op::Add, &[erase(&first), erase(&second)], [first.shape()]) {
        Some([sum]) => ranked(sum),
        None => first + second,
    }
}

/// `first + scale ⊙ second + shift`, for each two rows.
///
/// # Shapes
/// - pairs: `[2 · rows, width]`
/// - scale, shift: `[width]`
/// - output: `[rows, width]`
pub fn blend<B: OpsBackend>(pairs: Tensor<B, 2>, scale: Tensor<B, 1>, shift: Tensor<B, 1>) -> Tensor<B, 2> {
    let [rows, width] = [pairs.dims()[0] / 2, pairs.dims()[1]];
    let inputs = [erase(&pairs), erase(&scale), erase(&shift)];
    if let Some([blended]) = kernel::<B, 1>(&Op::Blend, &inputs, [[rows, width].into()]) {
        return ranked(blended);
    }
    let pairs = pairs.reshape([rows, 2 * width]);
    pairs.clone().narrow(1, 0, width) + pairs.narrow(1, width, width) * scale.unsqueeze() + shift.unsqueeze()
}

/// Zeroes a share `rate` of the values and scales up the rest. One seed drops the same values on every back end.
///
/// # Shapes
/// - rows, output: `[rows, width]`
pub fn dropout<B: OpsBackend>(rows: Tensor<B, 2>, rate: f32, seed: u32) -> Tensor<B, 2> {
    if rate == 0.0 {
        return rows;
    }
    if let Some([dropped]) = kernel::<B, 1>(&Op::Dropout { rate, seed }, &[erase(&rows)], [rows.shape()]) {
        return ranked(dropped);
    }
    let factors = (0..rows.shape().num_elements()).map(|at| dropout_factor(rate, seed, at as u32)).collect();
    from_vec(factors, rows.dims(), &rows.device()) * rows
}

/// What the value at a position is multiplied by. The hash is MurmurHash3's finaliser.
#[inline(always)]
pub(crate) fn dropout_factor(rate: f32, seed: u32, position: u32) -> f32 {
    let mut bits = position.wrapping_mul(0x9e37_79b9) ^ seed;
    bits = (bits ^ bits >> 16).wrapping_mul(0x85eb_ca6b);
    bits = (bits ^ bits >> 13).wrapping_mul(0xc2b2_ae35);
    if ((bits >> 8) as f32) < rate * 16_777_216.0 { 0.0 } else { 1.0 / (1.0 - rate) }
}
