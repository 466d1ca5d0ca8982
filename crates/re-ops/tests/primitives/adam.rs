//! Adam, dense and lazy.

use burn::backend::Flex;
use burn::prelude::*;
use burn::tensor::TensorPrimitive;
use re_ops::{AdamStep, Moments, OpsBackend, RowGroups, adam, adam_rows, from_vec, to_vec};

use crate::harness::{assert_close, random};

fn matrix<B: Backend>(shape: [usize; 2], seed: u64, device: &B::Device) -> Tensor<B, 2> {
    from_vec(random(shape[0] * shape[1], seed), shape, device)
}

/// The weights and the table after steps with one, two and three sets of gradients.
pub fn trained<B: OpsBackend>(device: &B::Device) -> Vec<f32> {
    let shapes: Vec<[usize; 2]> = (1..=11).map(|rows| [rows, 19 - rows]).collect();
    let set = |seed: u64| shapes.iter().map(move |&shape| matrix::<B>(shape, seed, device).into_primitive().tensor());
    let (mut weights, mut moments) =
        (set(0).collect(), Moments::zeros([shapes.iter().map(|[a, b]| a * b).sum()], device));
    let (mut table, mut table_moments) = (matrix::<B>([9, 21], 0, device), Moments::zeros([9, 21], device));
    for step in 1..=3 {
        let (seeds, settings) = (10 * step..11 * step, AdamStep::new(step, 0.1, 0.01));
        (weights, moments) = adam::<B>(weights, moments, &seeds.clone().flat_map(set).collect::<Vec<_>>(), settings);
        let groups = RowGroups::new(seeds.clone().flat_map(|seed| [7, seed as u32 % 5, 8, 7]));
        let grads = seeds.map(|seed| matrix([4, 21], seed, device)).collect();
        (table, table_moments) = adam_rows(table, table_moments, &groups, grads, settings);
    }
    let weights = weights.into_iter().map(|weight| Tensor::<B, 2>::from_primitive(TensorPrimitive::Float(weight)));
    weights.chain([table]).flat_map(to_vec).collect()
}

pub fn compare<B: OpsBackend, Reference: OpsBackend>(device: &B::Device) {
    assert_close(&trained::<B>(device), &trained::<Reference>(&Default::default()), 1e-5, "Adam");
}

#[test]
fn lazy_adam_moves_used_rows_by_the_rate_and_leaves_the_rest() {
    let device = Default::default();
    let (table, grads) =
        (Tensor::<Flex, 2>::ones([3, 2], &device), Tensor::from_floats([[0.5, -3.0], [-2.0, 1.0]], &device));
    let step = AdamStep::new(1, 0.1, 0.0);
    let (table, _) = adam_rows(table, Moments::zeros([3, 2], &device), &RowGroups::new([1, 1]), vec![grads], step);
    assert_close(&to_vec(table), &[1.0, 1.0, 1.1, 1.1, 1.0, 1.0], 1e-6, "the table");
}
