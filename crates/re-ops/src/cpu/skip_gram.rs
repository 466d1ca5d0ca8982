//! The update of skip-gram with negative sampling.

use super::attend::dots;
use super::lanes::{add_scaled, copy, each, with_simd};
use super::matmul::{Matrix, add_product};

/// Skip-gram's two tables.
#[derive(Debug, Clone)]
pub struct SkipGram {
    inputs: Vec<f32>,
    outputs: Vec<f32>,
    width: usize,
    rows: Vec<f32>,
    changes: Vec<f32>,
    errors: Vec<f32>,
}

impl SkipGram {
    /// Starts from these word vectors, `[words, width]`.
    pub fn new(inputs: Vec<f32>, width: usize) -> Self {
        Self {
            outputs: vec![0.0; inputs.len()],
            inputs,
            width,
            rows: Vec::new(),
            changes: Vec::new(),
            errors: Vec::new(),
        }
    }

    /// One gradient step in which each `context` word predicts the first of `targets` and none of the others.
    pub fn update(&mut self, context: &[u32], targets: &[u32], rate: f32) {
        let (width, split) = (self.width, context.len() * self.width);
        if context.is_empty() {
            return;
        }
        let place = |row: u32| row as usize * width..(row as usize + 1) * width;
        self.rows.resize(split + targets.len() * width, 0.0);
        self.changes.clear();
        self.changes.resize(self.rows.len(), 0.0);
        with_simd!(|simd| {
            let sources = context
                .iter()
                .map(|&row| &self.inputs[place(row)])
                .chain(targets.iter().map(|&row| &self.outputs[place(row)]));
            for (to, from) in self.rows.chunks_exact_mut(width).zip(sources) {
                copy(simd, to, from);
            }
            let (inputs, outputs) = (Matrix::new(&self.rows[..split], width), Matrix::new(&self.rows[split..], width));
            let stride = dots(simd, outputs, inputs, 1.0, &mut self.errors);
            each!(simd, [error = &mut self.errors[..]], [] => error = error.sigmoid() * -rate);
            each!(simd, [error = &mut self.errors[..stride]], [] => error = error + rate);
            let errors = Matrix::strided(&self.errors, targets.len(), context.len(), stride);
            let (of_inputs, of_outputs) = self.changes.split_at_mut(split);
            add_product(of_inputs, errors.transposed(), outputs);
            add_product(of_outputs, errors, inputs);
            for (table, rows, changes) in
                [(&mut self.inputs, context, of_inputs), (&mut self.outputs, targets, of_outputs)]
            {
                for (&row, change) in rows.iter().zip(changes.chunks_exact(width)) {
                    add_scaled(simd, &mut table[place(row)], 1.0, change);
                }
            }
        });
    }

    /// The word vectors, `[words, width]`.
    pub fn into_vectors(self) -> Vec<f32> {
        self.inputs
    }
}
