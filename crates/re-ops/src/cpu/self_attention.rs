//! Multi-head attention of each segment to itself.
//!
//! A head's weights are held with one row for each key and one column for each query, padded to whole registers, so
//! that a softmax runs down the columns and never across a register.

use std::ops::Range;

use pulp::Simd;

use super::lanes::{each, with_simd};
use super::matmul::{Matrix, add_tiled};
use crate::{Heads, Segments};

const QUERIES: usize = 0;
const KEYS: usize = 1;
const VALUES: usize = 2;

/// One head on one segment.
struct Head {
    index: usize,
    rows: Range<usize>,
    size: usize,
    /// The width of all the heads together.
    width: usize,
    /// The number of queries with their padding.
    stride: usize,
}

impl Head {
    #[inline(always)]
    fn all(segments: &Segments, heads: Heads, width: usize, lanes: usize) -> impl Iterator<Item = Self> {
        segments.iter().filter(|rows| !rows.is_empty()).flat_map(move |rows| {
            let (size, stride) = (width / heads.count, rows.len().next_multiple_of(lanes));
            (0..heads.count).map(move |index| Self { index, rows: rows.clone(), size, width, stride })
        })
    }

    /// Where this head's block of the queries, keys or values starts, in a matrix of so many columns.
    fn start(&self, part: usize, columns: usize) -> usize {
        self.rows.start * columns + part * self.width + self.index * self.size
    }

    fn block<'a>(&self, matrix: Matrix<'a>, part: usize) -> Matrix<'a> {
        Matrix::strided(&matrix.values[self.start(part, matrix.columns)..], self.rows.len(), self.size, matrix.columns)
    }

    /// `[keys, queries]`, without the padding.
    fn square<'a>(&self, values: &'a [f32]) -> Matrix<'a> {
        Matrix::strided(values, self.rows.len(), self.rows.len(), self.stride)
    }

    fn scale(&self) -> f32 {
        (self.size as f32).sqrt().recip()
    }

    /// `out = factor · of_keys · of_queriesᵀ`
    #[inline(always)]
    fn products(&self, of_keys: Matrix, of_queries: Matrix, factor: f32, turned: &mut Vec<f32>, out: &mut Vec<f32>) {
        let turned = filled(turned, self.size * self.stride, 0.0);
        for query in 0..of_queries.rows {
            let column = turned.chunks_exact_mut(self.stride).zip(of_queries.row(query));
            column.for_each(|(to, value)| to[query] = value * factor);
        }
        add_tiled(filled(out, of_keys.rows * self.stride, 0.0), self.stride, of_keys, Matrix::new(turned, self.stride));
    }

    /// Multiplies the weights that one key gets by their dropout factors.
    #[inline(always)]
    fn drop(&self, heads: Heads, key: usize, weights: &mut [f32]) {
        if heads.dropout > 0.0 {
            for (query, weight) in weights.iter_mut().enumerate() {
                *weight *= heads.dropout_factor(self.index, self.rows.start as u32 + query as u32, key);
            }
        }
    }
}

#[inline(always)]
fn filled(buffer: &mut Vec<f32>, length: usize, value: f32) -> &mut [f32] {
    buffer.clear();
    buffer.resize(length, value);
    buffer
}

#[inline(always)]
fn lanes<S: Simd>(_: S) -> usize {
    S::F32_LANES
}

/// `normalisers` gets, for each head and query, the logarithm of the softmax's denominator.
pub fn forward(projected: Matrix, segments: &Segments, heads: Heads, mixes: &mut [f32], normalisers: &mut [f32]) {
    let width = projected.columns / 3;
    let [mut turned, mut weights, mut tops, mut totals] = [const { Vec::new() }; 4];
    with_simd!(|simd| for head in Head::all(segments, heads, width, lanes(simd)) {
        let (keys, queries) = (head.block(projected, KEYS), head.block(projected, QUERIES));
        head.products(keys, queries, head.scale(), &mut turned, &mut weights);
        let (tops, totals) = (filled(&mut tops, head.stride, f32::MIN), filled(&mut totals, head.stride, 0.0));
        for scores in weights.chunks_exact(head.stride) {
            each!(simd, [top = &mut *tops], [x = scores] => top = x.if_above(top, x, top));
        }
        for scores in weights.chunks_exact_mut(head.stride) {
            each!(simd, [x = scores, total = &mut *totals], [top = &*tops] => {
                x = (x - top).exp_negative();
                total = total + x
            });
        }
        let own = &mut normalisers[head.index * projected.rows..][head.rows.clone()];
        own.iter_mut().zip(tops.iter().zip(&*totals)).for_each(|(to, (top, total))| *to = top + total.ln());
        each!(simd, [total = &mut *totals], [] => total = total.all(1.0) / total);
        for (key, weights) in weights.chunks_exact_mut(head.stride).enumerate() {
            each!(simd, [x = &mut *weights], [share = &*totals] => x = x * share);
            head.drop(heads, key, weights);
        }
        let values = head.block(projected, VALUES);
        add_tiled(&mut mixes[head.start(0, width)..], width, head.square(&weights).transposed(), values);
    });
}

pub fn backward(
    projected: Matrix,
    segments: &Segments,
    heads: Heads,
    normalisers: Matrix,
    grad: Matrix,
    out: &mut [f32],
) {
    let columns = projected.columns;
    let [mut turned, mut weights, mut of_scores, mut tops, mut means] = [const { Vec::new() }; 5];
    with_simd!(|simd| for head in Head::all(segments, heads, grad.columns, lanes(simd)) {
        let [queries, keys, values] = [QUERIES, KEYS, VALUES].map(|part| head.block(projected, part));
        let of_mixes = head.block(grad, 0);
        head.products(keys, queries, head.scale(), &mut turned, &mut weights);
        head.products(values, of_mixes, head.scale(), &mut turned, &mut of_scores);
        let (tops, means) = (filled(&mut tops, head.stride, 0.0), filled(&mut means, head.stride, 0.0));
        tops[..head.rows.len()].copy_from_slice(&normalisers.row(head.index)[head.rows.clone()]);
        for key in 0..head.rows.len() {
            let row = key * head.stride..(key + 1) * head.stride;
            head.drop(heads, key, &mut of_scores[row.clone()]);
            each!(simd, [w = &mut weights[row.clone()], mean = &mut *means], [top = &*tops, g = &of_scores[row]] => {
                w = (w - top).exp_negative();
                mean = w.mul_add(g, mean)
            });
        }
        for key in 0..head.rows.len() {
            let row = key * head.stride..(key + 1) * head.stride;
            each!(simd, [g = &mut of_scores[row.clone()]], [w = &weights[row.clone()], mean = &*means] => g = w * (g - mean));
            head.drop(heads, key, &mut weights[row]);
        }
        add_tiled(&mut out[head.start(QUERIES, columns)..], columns, head.square(&of_scores).transposed(), keys);
        add_tiled(&mut out[head.start(KEYS, columns)..], columns, head.square(&of_scores), queries);
        add_tiled(&mut out[head.start(VALUES, columns)..], columns, head.square(&weights), of_mixes);
    });
}
