//! The CubeCL kernels against the CPU's. Without an adapter these fail; Mesa's lavapipe will do for one.

use burn::backend::{Autodiff, Flex, Wgpu};
use burn::prelude::*;
use burn::tensor::TensorPrimitive;
use re_ops::gpu::Wgpu as Bare;
use re_ops::*;

use crate::cases::{self, Case, Primitive};
use crate::harness::{assert_close, compare, random};
use crate::trace::{DEVICES, Trace, Work};

/// The kernels that a primitive's forward and backward passes launch.
fn kernels(primitive: Primitive) -> &'static [&'static str] {
    use Primitive::*;
    match primitive {
        Join => &["Join", "JoinBackward"],
        Linear(_) | BareLinear => &["Linear", "LinearBackward"],
        Activate(_) => &["Activate", "ActivateBackward"],
        Attend | AttendKept => &["Attend", "AttendBackward"],
        AttentionWeights => &["Attend"],
        TopK => &["TopK"],
        SegmentMax | ProjectMax => &["SegmentMax", "SegmentMaxBackward"],
        Recurrent(..) => &["Recurrent", "RecurrentBackward"],
        Add => &["Add"],
        Blend => &["Blend", "BlendBackward"],
        Dropout => &["Dropout"],
        TrueSet(..) => &["TrueSet"],
        CrossEntropy(..) | Consistency(_) => &["Loss"],
        MeanOver => &["MeanOver"],
        Gelu => &["Gelu", "GeluBackward"],
        LayerNorm => &["LayerNorm", "NormRowsBackward", "NormWeightsBackward"],
        SelfAttention(..) => &["Attention", "QueriesBackward", "KeysAndValuesBackward"],
    }
}

fn assert_launched(work: &Work, kernels: &[&str]) {
    for kernel in kernels {
        let name = format!("{kernel}Kernel");
        assert!(work.launches.iter().any(|launched| launched.starts_with(&name)), "{name} is not in {work:?}");
    }
}

fn check_all<B: OpsBackend>(trace: &Trace, device: &B::Device, cases: impl IntoIterator<Item = Case>) {
    trace.take::<B>(device);
    for case in cases {
        compare::<B, Flex>(&case, device, 1e-3);
        assert_launched(&trace.take::<B>(device), kernels(case.primitive));
    }
    crate::adam::compare::<B, Flex>(device);
    assert_launched(&trace.take::<B>(device), &["Adam", "AdamRows"]);
}

fn every_case() -> impl Iterator<Item = Case> {
    cases::all().into_iter().chain(cases::large())
}

#[test]
fn wgsl_kernels_equal_the_cpu() {
    check_all::<Bare>(&Trace::start(), &DEVICES[1], every_case());
}

#[test]
#[cfg(any(feature = "vulkan", feature = "metal"))]
fn native_kernels_equal_the_cpu() {
    use re_ops::gpu::cubecl::{Runtime, features::Plane, wgpu::WgpuRuntime};
    let trace = Trace::start();
    // CubeCL falls back to WGSL in silence, and then does not offer this.
    let native = WgpuRuntime::client(&DEVICES[0]).features().plane.contains(Plane::Sync);
    assert!(native, "the adapter lacks what SPIR-V or MSL needs");
    check_all::<Bare>(&trace, &DEVICES[0], every_case());
}

#[test]
#[cfg(feature = "cuda")]
#[ignore = "needs an NVIDIA GPU"]
fn cuda_kernels_equal_the_cpu() {
    let (trace, found) = (Trace::start(), re_ops::gpu::devices::cuda_devices(1).unwrap());
    check_all::<re_ops::gpu::Cuda>(&trace, &found[0].device, every_case());
}

#[test]
fn kernels_run_under_fusion() {
    let cases = cases::primitives().into_iter().map(|primitive| Case::new(primitive, &[3, 0, 1, 5], 5));
    check_all::<Wgpu>(&Trace::start(), &DEVICES[0], cases);
}

#[test]
fn a_large_weight_takes_burns_product() {
    let _trace = Trace::start();
    compare::<Bare, Flex>(&Case::new(Primitive::BareLinear, &[3], 512), &DEVICES[0], 1e-3);
}

/// CUDA pads rows, so there most tensors are strided like these.
#[test]
fn strided_tensors_are_read_without_a_copy() {
    fn product<B: OpsBackend>(device: &B::Device) -> Tensor<B, 2> {
        let rows = from_vec::<B, 2>(random(35, 1), [5, 7], device).transpose();
        let weight = from_vec::<B, 2>(random(5, 2), [1, 5], device).expand([3, 5]);
        linear(rows, weight, None, None, Activation::Identity)
    }
    let (trace, device) = (Trace::start(), &DEVICES[0]);
    trace.take::<Bare>(device);
    assert_close(&to_vec(product::<Bare>(device)), &to_vec(product::<Flex>(&Default::default())), 1e-5, "the product");
    let work = trace.take::<Bare>(device);
    assert_eq!((work.launches.len(), work.read_backs), (1, 1), "{work:?}");
}

#[test]
fn a_new_shape_compiles_nothing() {
    let (trace, device) = (Trace::start(), &DEVICES[0]);
    let compilations = [[3, 5], [70, 64]].map(|[rows, width]| {
        trace.take::<Bare>(device);
        let values = from_vec::<Bare, 2>(random(rows * width, 1), [rows, width], device);
        // No other test joins four tables.
        join(&vec![(values, Lookup::rows(vec![1; rows])); 4]);
        trace.take::<Bare>(device).compilations.len()
    });
    assert_eq!(compilations, [1, 0]);
}

fn check_in_place<B: OpsBackend>(trace: &Trace, device: &B::Device) {
    let step = |table, moments| {
        let grads = vec![from_vec::<B, 2>(vec![1.0; 2], [1, 2], device)];
        adam_rows(table, moments, &RowGroups::new([1]), grads, AdamStep::new(1, 0.5, 0.0))
    };
    let table = || from_vec::<B, 2>(vec![0.0; 4], [2, 2], device);
    let moments = || Moments { mean: table(), variance: table() };
    trace.take::<B>(device);
    let (moved, _) = step(table(), moments());
    assert_eq!(trace.take::<B>(device).launches.len(), 1, "the table was copied");
    step(moved.clone(), moments());
    assert_close(&to_vec(moved), &[0.0, 0.0, -0.5, -0.5], 1e-5, "a table that has another owner");
}

#[test]
fn lazy_adam_copies_the_table_only_if_it_is_shared() {
    let trace = Trace::start();
    check_in_place::<Bare>(&trace, &DEVICES[0]);
    check_in_place::<Wgpu>(&trace, &DEVICES[0]);
}

#[test]
fn a_tensor_moves_between_two_devices() {
    let (_trace, values) = (Trace::start(), random(6, 1));
    let here = from_vec::<Bare, 2>(values.clone(), [2, 3], &DEVICES[0]).into_primitive().tensor();
    let there = Tensor::<Bare, 2>::from_primitive(TensorPrimitive::Float(Bare::transfer(here, &DEVICES[1])));
    assert_eq!((there.device(), to_vec(there)), (DEVICES[1].clone(), values));
}

#[test]
fn gradients_of_a_tensor_with_several_uses_add_up() {
    fn grads<B: OpsBackend>(count: usize, device: &B::Device) -> Vec<f32> {
        let leaf = |shape: [usize; 2]| from_vec::<Autodiff<B>, 2>(random(shape[0] * shape[1], 3), shape, device);
        let [rows, weight, bias] = [[count, 4], [4, 4], [1, 4]].map(|shape| leaf(shape).require_grad());
        let (flat, segments) = (bias.clone().flatten(0, 1), Segments::from_lengths(vec![2; count / 2]));
        let uses = (0..2).flat_map(|seed| {
            [
                linear(rows.clone(), weight.clone(), Some(flat.clone()), Some(rows.clone()), Activation::Identity),
                attend(rows.clone(), rows.clone(), &segments, None, 0.5).mixes,
                gather(rows.clone(), Lookup::rows((0..count as u32).map(|row| row % 3).collect::<Vec<_>>())),
                dropout(rows.clone(), 0.5, seed),
            ]
        });
        // The sum hands one gradient to all its terms, which none of them may then change.
        let found = ((uses.reduce(Tensor::add).unwrap() + rows.clone()) * leaf([count, 4])).sum().backward();
        [rows, weight, bias].iter().flat_map(|leaf| to_vec(leaf.grad(&found).unwrap())).collect()
    }
    let _trace = Trace::start();
    for count in [6, 9000] {
        let expected = grads::<Flex>(count, &Default::default());
        DEVICES.iter().for_each(|device| assert_close(&grads::<Bare>(count, device), &expected, 1e-4, "gradients"));
    }
}
