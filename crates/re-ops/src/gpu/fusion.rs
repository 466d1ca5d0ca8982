//! Queues the kernels as custom operations of Burn's Fusion, which `burn::backend::{Wgpu, Cuda}` are wrapped in.

use std::fmt;
use std::marker::PhantomData;

use burn::tensor::ops::FloatTensor;
use burn::tensor::{DType, Shape, TensorMetadata};
use burn_cubecl::{BoolElement, CubeBackend, CubeRuntime, FloatElement, IntElement};
use burn_fusion::stream::{Operation, OperationStreams};
use burn_fusion::{Fusion, FusionBackend, FusionHandle, FusionTensor};
use burn_ir::{CustomOpIr, HandleContainer, OperationIr, TensorIr};

use super::{all_f32, backward, forward, has_kernel, update};
use crate::{Op, OpsBackend, Recorded, Update};

struct Queued<B, Run> {
    tensors: CustomOpIr,
    run: Run,
    backend: PhantomData<B>,
}

impl<B, Run> fmt::Debug for Queued<B, Run> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.tensors.fmt(out)
    }
}

impl<B, Run> Operation<B::FusionRuntime> for Queued<B, Run>
where
    B: FusionBackend,
    Run: Fn(Vec<FloatTensor<B>>) -> Vec<FloatTensor<B>> + Send + Sync,
{
    fn execute(&self, handles: &mut HandleContainer<FusionHandle<B::FusionRuntime>>) {
        let inputs = self.tensors.inputs.iter().map(|input| handles.get_float_tensor::<B>(input)).collect();
        for (output, tensor) in self.tensors.outputs.iter().zip((self.run)(inputs)) {
            handles.register_float_tensor::<B>(&output.id, tensor);
        }
    }
}

/// Queues `run`, which turns the inputs into tensors of the given shapes.
fn queue<B: FusionBackend>(
    name: &'static str,
    inputs: Vec<FusionTensor<B::FusionRuntime>>,
    shapes: Vec<Shape>,
    run: impl Fn(Vec<FloatTensor<B>>) -> Vec<FloatTensor<B>> + Send + Sync + 'static,
) -> Vec<FusionTensor<B::FusionRuntime>> {
    let (client, streams) = (inputs[0].client.clone(), OperationStreams::with_inputs(&inputs));
    let inputs: Vec<_> = inputs.into_iter().map(FusionTensor::into_ir).collect();
    let output = |shape| TensorIr::uninit(client.create_empty_handle(), shape, DType::F32);
    let tensors = CustomOpIr::new(name, &inputs, &shapes.into_iter().map(output).collect::<Vec<_>>());
    client.register(streams, OperationIr::Custom(tensors.clone()), Queued { tensors, run, backend: PhantomData::<B> })
}

impl<R: CubeRuntime, F: FloatElement, I: IntElement, BT: BoolElement> OpsBackend for Fusion<CubeBackend<R, F, I, BT>> {
    fn forward(op: &Op, inputs: &[FloatTensor<Self>], shapes: &[Shape]) -> Option<Vec<FloatTensor<Self>>> {
        has_kernel(op, inputs).then(|| {
            let (op, wanted) = (op.clone(), shapes.to_vec());
            let run = move |inputs: Vec<_>| forward(&op, &inputs, &wanted);
            queue::<CubeBackend<R, F, I, BT>>("re_ops::forward", inputs.to_vec(), shapes.to_vec(), run)
        })
    }

    fn backward(recorded: Recorded<Self>, grad: FloatTensor<Self>, wanted: &[bool]) -> Vec<FloatTensor<Self>> {
        let (Recorded { op, inputs, outputs, .. }, wanted) = (recorded, wanted.to_vec());
        let shapes =
            inputs.iter().zip(&wanted).filter(|(_, wanted)| **wanted).map(|(input, _)| input.shape()).collect();
        let tensors = inputs.into_iter().chain(outputs).chain([grad]).collect();
        queue::<CubeBackend<R, F, I, BT>>("re_ops::backward", tensors, shapes, move |mut tensors| {
            let grad = tensors.pop().expect("the gradient was queued last");
            backward(&op, tensors.split_at(wanted.len()).into(), grad, &wanted, Vec::new())
        })
    }

    fn update(which: &Update, state: &mut Vec<FloatTensor<Self>>, inputs: &[FloatTensor<Self>]) -> bool {
        let supported = all_f32(state) && all_f32(inputs);
        if supported {
            let (which, count, shapes) = (which.clone(), state.len(), state.iter().map(|all| all.shape()).collect());
            // The state is moved into the queue, so that it reaches the kernel with no other owner.
            let tensors = state.drain(..).chain(inputs.iter().cloned()).collect();
            *state = queue::<CubeBackend<R, F, I, BT>>("re_ops::update", tensors, shapes, move |mut state| {
                let inputs = state.split_off(count);
                update(&which, state, &inputs)
            });
        }
        supported
    }
}
