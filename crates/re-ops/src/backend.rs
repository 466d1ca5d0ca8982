//! How a back end supplies kernels, and how a primitive asks for one.

use burn::prelude::*;
use burn::tensor::ops::FloatTensor;
use burn::tensor::{DType, TensorPrimitive};

use crate::{
    Activation, AdamStep, Cell, CrossEntropy, Direction, Heads, Link, Lookup, RowGroups, Segments, TrueSetRule,
};

/// A primitive with its settings. The comments list the tensors as inputs → outputs; the function of the same name
/// gives their shapes. Only the first output carries a gradient, and the rest may serve the backward pass.
#[derive(Debug, Clone)]
#[allow(missing_docs, reason = "the fields are the arguments of the primitive's function")]
pub enum Op {
    /// One table for each lookup → joined rows.
    Join(Vec<Lookup>),
    /// Rows, weight, bias if any, residual if any → rows.
    Linear { bias: bool, residual: bool, activation: Activation },
    /// Rows → rows.
    Activate(Activation),
    /// Queries, values, the mask of kept rows if any → mixes, weights.
    Attend { segments: Segments, scale: f32 },
    /// Weights → mask. No gradient.
    TopK { segments: Segments, k: usize },
    /// Rows → maxima, and where in its segment each was found.
    SegmentMax(Segments),
    /// Rows, weight, bias → maxima, and where in its segment each was found.
    ProjectMax(Segments),
    /// Gate inputs, hidden weight → states, `[rows, gates + hidden]` values in the kernel's own layout.
    Recurrent { segments: Segments, cell: Cell, direction: Direction },
    /// Values, values → values.
    Add,
    /// Pairs, scale, shift → rows.
    Blend,
    /// Values → values.
    Dropout { rate: f32, seed: u32 },
    /// Values → values.
    Gelu,
    /// Rows, residual, scale, shift → rows, each row's mean and reciprocal deviation.
    LayerNorm { epsilon: f32 },
    /// Queries, keys and values side by side → mixes, `[heads, rows]` logarithms of the softmax's denominators.
    SelfAttention { segments: Segments, heads: Heads },
    /// Logits, sentence vectors → targets, true counts, false mask. No gradient.
    TrueSet(TrueSetRule),
    /// Logits, targets → losses.
    CrossEntropy(CrossEntropy),
    /// Logits, reference logits, row weights → losses.
    Consistency(Link),
    /// Values, counts → one value.
    MeanOver { weight: f32 },
}

impl Op {
    pub(crate) fn has_gradient(&self) -> bool {
        !matches!(self, Self::TopK { .. } | Self::TrueSet(_))
    }
}

/// A primitive that changes tensors in place. The comments list the tensors as state; inputs.
#[derive(Debug, Clone)]
pub enum Update {
    /// Flat mean, flat variance, then each weight; the gradient of each weight, one set after another.
    Adam(AdamStep),
    /// Mean, variance, table; gradients of rows, as one list cut into several tensors.
    AdamRows(AdamStep, RowGroups),
}

/// What a forward pass read and wrote, kept for its backward pass.
#[derive(Debug, Clone)]
pub struct Recorded<B: Backend> {
    /// The primitive.
    pub op: Op,
    /// Its inputs.
    pub inputs: Vec<FloatTensor<B>>,
    /// Its outputs.
    pub outputs: Vec<FloatTensor<B>>,
    /// The gradients that some inputs have so far, each with the input's place. See [`OpsBackend::adds_gradient`].
    pub earlier: Vec<(usize, FloatTensor<B>)>,
}

/// A Burn back end that burn-re's models run on.
///
/// An empty `impl` is enough: every primitive then runs its portable body, which Burn differentiates.
pub trait OpsBackend: Backend {
    /// Runs `op`, with outputs of the given shapes. `None` asks for the portable body.
    fn forward(_op: &Op, _inputs: &[FloatTensor<Self>], _shapes: &[Shape]) -> Option<Vec<FloatTensor<Self>>> {
        None
    }

    /// Given the gradient of the first output, that of each input that is `wanted`, in their order.
    ///
    /// Called only for what [`Self::forward`] ran.
    fn backward(_recorded: Recorded<Self>, _grad: FloatTensor<Self>, _wanted: &[bool]) -> Vec<FloatTensor<Self>> {
        unreachable!("a back end with a forward kernel has its backward kernel too")
    }

    /// Whether [`Self::backward`] adds to the gradient that this input of `op` has so far, which saves Burn a sum.
    fn adds_gradient(_op: &Op, _input: usize) -> bool {
        false
    }

    /// Applies `update` to `state`. `false` leaves it as it was, and asks for the portable body.
    fn update(_update: &Update, _state: &mut Vec<FloatTensor<Self>>, _inputs: &[FloatTensor<Self>]) -> bool {
        false
    }

    /// Moves a tensor to a device, as `to_device` does. Burn 0.21 cannot do that between two wgpu devices.
    fn transfer(tensor: FloatTensor<Self>, device: &Self::Device) -> FloatTensor<Self> {
        Self::float_to_device(tensor, device)
    }
}

#[cfg(feature = "ndarray")]
impl OpsBackend for burn_ndarray::NdArray {}

/// A tensor without its rank.
pub(crate) fn erase<B: Backend, const D: usize>(tensor: &Tensor<B, D>) -> FloatTensor<B> {
    tensor.clone().into_primitive().tensor()
}

/// A back end's own tensor as one of rank `D`.
pub fn ranked<B: Backend, const D: usize>(tensor: FloatTensor<B>) -> Tensor<B, D> {
    Tensor::from_primitive(TensorPrimitive::Float(tensor))
}

/// The outputs of the back end's kernel for `op`, if it has one.
pub(crate) fn kernel<B: OpsBackend, const N: usize>(
    op: &Op,
    inputs: &[FloatTensor<B>],
    shapes: [Shape; N],
) -> Option<[FloatTensor<B>; N]> {
    let outputs = B::forward(op, inputs, &shapes)?;
    Some(outputs.try_into().expect("a kernel gives one output for each shape"))
}

/// Host values as a tensor of the given shape.
pub fn from_vec<B: Backend, const D: usize>(values: Vec<f32>, shape: [usize; D], device: &B::Device) -> Tensor<B, D> {
    Tensor::from_data(TensorData::new(values, shape), device)
}

/// A tensor's values on the host, in row-major order.
pub fn to_vec<B: Backend, const D: usize>(tensor: Tensor<B, D>) -> Vec<f32> {
    tensor.into_data().convert_dtype(DType::F32).into_vec().expect("the data was just converted to f32")
}
