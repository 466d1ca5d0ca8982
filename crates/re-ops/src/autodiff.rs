//! Puts any back end's kernels on Burn's tape.

use burn::backend::Autodiff;
use burn::backend::autodiff::checkpoint::{base::Checkpointer, strategy::CheckpointStrategy};
use burn::backend::autodiff::grads::Gradients;
use burn::backend::autodiff::ops::{Backward, Ops, OpsKind};
use burn::tensor::Shape;
use burn::tensor::backend::AutodiffBackend;
use burn::tensor::ops::FloatTensor;

use crate::{Op, OpsBackend, Recorded};

/// Burn fixes a step's number of parents at compile time, so a shorter list repeats its last.
pub(crate) const MAX_INPUTS: usize = 4;

#[derive(Debug)]
struct KernelBackward;

impl<B: OpsBackend> Backward<B, MAX_INPUTS> for KernelBackward {
    type State = Recorded<B>;

    fn backward(self, mut ops: Ops<Recorded<B>, MAX_INPUTS>, grads: &mut Gradients, _: &mut Checkpointer) {
        let parents = &ops.parents[..ops.state.inputs.len()];
        let wanted: Vec<bool> = parents.iter().map(Option::is_some).collect();
        for (at, parent) in parents.iter().enumerate().filter(|(at, _)| B::adds_gradient(&ops.state.op, *at)) {
            let Some(parent) = parent else { continue };
            // Burn hands a gradient over only for a tensor, of which it reads just the node.
            let mut key = Autodiff::<B>::from_inner(ops.state.inputs[at].clone());
            key.node = parent.clone();
            ops.state.earlier.extend(grads.remove(&key).map(|grad| (at, grad)));
        }
        let found = B::backward(ops.state, grads.consume::<B>(&ops.node), &wanted);
        for (parent, grad) in parents.iter().flatten().zip(found) {
            grads.register::<B>(parent.id, grad);
        }
    }
}

impl<B: OpsBackend, C: CheckpointStrategy> OpsBackend for Autodiff<B, C> {
    fn forward(op: &Op, tracked: &[FloatTensor<Self>], shapes: &[Shape]) -> Option<Vec<FloatTensor<Self>>> {
        let inputs: Vec<_> = tracked.iter().map(|input| input.primitive.clone()).collect();
        let outputs = B::forward(op, &inputs, shapes)?;
        let nodes = std::array::from_fn(|at| tracked[at.min(tracked.len() - 1)].node.clone());
        let step = Backward::<B, MAX_INPUTS>::prepare::<C>(KernelBackward, nodes).compute_bound().stateful();
        Some(match step {
            OpsKind::Tracked(step) if op.has_gradient() => {
                let recorded = Recorded { op: op.clone(), inputs, outputs: outputs.clone(), earlier: Vec::new() };
                let first = step.finish(recorded, outputs[0].clone());
                std::iter::once(first).chain(outputs.into_iter().skip(1).map(Self::from_inner)).collect()
            }
            _ => outputs.into_iter().map(Self::from_inner).collect(),
        })
    }
}
