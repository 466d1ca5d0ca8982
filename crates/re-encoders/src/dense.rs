//! The linear layer.

use burn::module::Param;
use burn::prelude::*;
use re_ops::{Activation, OpsBackend, linear};

use crate::Noise;

/// A linear layer on [`re_ops::linear`], laid out as PyTorch's.
#[derive(Module, Debug)]
pub struct Dense<B: Backend> {
    /// `[outputs, inputs]`
    pub weight: Param<Tensor<B, 2>>,
    /// `[outputs]`
    pub bias: Option<Param<Tensor<B, 1>>>,
}

impl<B: Backend> Dense<B> {
    /// A layer with a bias.
    pub fn new(inputs: usize, outputs: usize, noise: &mut Noise, device: &B::Device) -> Self {
        Self { bias: Some(noise.weight([outputs], inputs, device)), ..Self::unbiased(inputs, outputs, noise, device) }
    }

    /// A layer without one.
    pub fn unbiased(inputs: usize, outputs: usize, noise: &mut Noise, device: &B::Device) -> Self {
        Self { weight: noise.weight([outputs, inputs], inputs, device), bias: None }
    }

    /// The width of its output.
    pub fn outputs(&self) -> usize {
        self.weight.dims()[0]
    }
}

impl<B: OpsBackend> Dense<B> {
    /// # Shapes
    /// - rows: `[rows, inputs]`
    /// - output: `[rows, outputs]`
    pub fn forward(&self, rows: Tensor<B, 2>) -> Tensor<B, 2> {
        self.forward_with(rows, None, Activation::Identity)
    }

    /// `activation(forward(rows) + residual)`, in one pass.
    ///
    /// # Shapes
    /// - rows: `[rows, inputs]`
    /// - residual, output: `[rows, outputs]`
    pub fn forward_with(
        &self,
        rows: Tensor<B, 2>,
        residual: Option<Tensor<B, 2>>,
        activation: Activation,
    ) -> Tensor<B, 2> {
        linear(rows, self.weight.val(), self.bias.as_ref().map(Param::val), residual, activation)
    }
}
