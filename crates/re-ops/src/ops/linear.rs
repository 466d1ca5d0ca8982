//! A linear layer with what usually follows it.

use burn::prelude::*;
use burn::tensor::activation::relu;

use crate::backend::{erase, kernel, ranked};
use crate::{Op, OpsBackend};

/// A function applied to each value.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Activation {
    /// `x`
    Identity,
    /// `max(x, 0)`
    Relu,
    /// `tanh(x)`
    Tanh,
}

impl Activation {
    fn portable<B: Backend>(self, rows: Tensor<B, 2>) -> Tensor<B, 2> {
        match self {
            Self::Identity => rows,
            Self::Relu => relu(rows),
            Self::Tanh => rows.tanh(),
        }
    }
}

/// `activation(rows · weightᵀ + bias + residual)`.
///
/// # Shapes
/// - rows: `[rows, inputs]`
/// - weight: `[outputs, inputs]`, as in PyTorch
/// - bias: `[outputs]`
/// - residual, output: `[rows, outputs]`
pub fn linear<B: OpsBackend>(
    rows: Tensor<B, 2>,
    weight: Tensor<B, 2>,
    bias: Option<Tensor<B, 1>>,
    residual: Option<Tensor<B, 2>>,
    activation: Activation,
) -> Tensor<B, 2> {
    let ([count, width], [outputs, inputs]) = (rows.dims(), weight.dims());
    assert_eq!(width, inputs, "the rows' width and the weight's inputs");
    let op = Op::Linear { bias: bias.is_some(), residual: residual.is_some(), activation };
    let mut tensors = vec![erase(&rows), erase(&weight)];
    tensors.extend(bias.iter().map(erase).chain(residual.iter().map(erase)));
    if let Some([output]) = kernel::<B, 1>(&op, &tensors, [[count, outputs].into()]) {
        return ranked(output);
    }
    let added = bias.map(Tensor::unsqueeze).into_iter().chain(residual);
    activation.portable(added.fold(rows.matmul(weight.transpose()), Tensor::add))
}

/// Applies `activation` to each value.
///
/// # Shapes
/// - rows, output: `[rows, width]`
pub fn activate<B: OpsBackend>(rows: Tensor<B, 2>, activation: Activation) -> Tensor<B, 2> {
    match kernel::<B, 1>(&Op::Activate(activation), &[erase(&rows)], [rows.shape()]) {
        Some([output]) => ranked(output),
        None => activation.portable(rows),
    }
}
