//! Adam in one pass over each value.

use pulp::Simd;

use super::join::ROWS_AHEAD;
use super::lanes::{Lanes, each, prefetch, with_simd};
use super::matmul::Matrix;
use crate::{AdamStep, RowGroups};

/// Values that decay for ever would become subnormal, which some processors handle a hundred times slower.
#[inline(always)]
fn flushed<S: Simd>(values: Lanes<S>, below: f32) -> Lanes<S> {
    values.all(below).if_above(values.abs(), values.all(0.0), values)
}

/// The gradient is the sum of `grads`. `sum` is room for it.
#[inline(always)]
fn apply<S: Simd>(
    simd: S,
    step: AdamStep,
    [weight, mean, variance]: [&mut [f32]; 3],
    grads: &[&[f32]],
    sum: &mut Vec<f32>,
) {
    let (first, second, second_share) = match *grads {
        [only] => (only, only, 0.0),
        [first, second] => (first, second, 1.0),
        _ => {
            sum.clear();
            sum.extend_from_slice(grads[1]);
            for &more in &grads[2..] {
                each!(simd, [total = &mut sum[..]], [g = more] => total = total + g);
            }
            (grads[0], &sum[..], 1.0)
        }
    };
    each!(simd, [w = weight, m = mean, v = variance], [a = first, b = second] => {
        let g = flushed(w.mul_add(w.all(step.l2), b.mul_add(b.all(second_share), a)), 1e-16);
        m = flushed(m * AdamStep::BETA_1 + g * (1.0 - AdamStep::BETA_1), 1e-30);
        v = flushed(v * AdamStep::BETA_2 + g * g * (1.0 - AdamStep::BETA_2), 1e-36);
        w = w - m * step.size / (v.sqrt() * step.root_scale + AdamStep::EPSILON)
    });
}

pub fn dense(step: AdamStep, weights: &mut [&mut [f32]], means: &mut [f32], variances: &mut [f32], grads: &[Matrix]) {
    let (count, mut start, mut own, mut sum) = (weights.len(), 0, Vec::new(), Vec::new());
    with_simd!(|simd| for (at, weight) in weights.iter_mut().enumerate() {
        let values = start..start + weight.len();
        start = values.end;
        own.clear();
        own.extend(grads[at..].iter().step_by(count).map(|grad| grad.values));
        apply(simd, step, [weight, &mut means[values.clone()], &mut variances[values]], &own, &mut sum);
    });
}

pub fn rows(
    step: AdamStep,
    groups: &RowGroups,
    table: &mut [f32],
    means: &mut [f32],
    variances: &mut [f32],
    grads: &[Matrix],
) {
    let width = grads[0].columns;
    let all: Vec<&[f32]> = grads.iter().flat_map(|grad| grad.values.chunks_exact(width)).collect();
    let (mut own, mut sum) = (Vec::new(), Vec::new());
    with_simd!(|simd| for (at, (&row, group)) in groups.rows.iter().zip(groups.groups.iter()).enumerate() {
        if let Some(&soon) = groups.rows.get(at + ROWS_AHEAD / 3) {
            for state in [&*table, &*means, &*variances] {
                prefetch(&state[soon as usize * width..][..width]);
            }
            prefetch(all[groups.positions[groups.groups.range(at + ROWS_AHEAD / 3).start] as usize]);
        }
        let values = row as usize * width..(row as usize + 1) * width;
        own.clear();
        own.extend(groups.positions[group].iter().map(|&at| all[at as usize]));
        apply(
            simd,
            step,
            [&mut table[values.clone()], &mut means[values.clone()], &mut variances[values]],
            &own,
            &mut sum,
        );
    });
}
