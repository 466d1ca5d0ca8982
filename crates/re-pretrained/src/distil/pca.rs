//! Principal component analysis.

use nalgebra::{DMatrix, SymmetricEigen};
use rayon::prelude::*;
use re_ops::host::cross_product;

/// Rows that are summed in single precision, by one thread.
const CHUNK: usize = 2048;

/// The directions in which some rows vary most.
#[derive(Debug)]
pub struct Pca {
    pub mean: Vec<f32>,
    /// Unit vectors end to end, in order of falling variance. The largest value of each is positive.
    pub axes: Vec<f32>,
}

impl Pca {
    pub fn fit(rows: &[f32], width: usize, components: usize) -> Self {
        let mut totals = vec![0.0; width];
        for row in rows.chunks_exact(width) {
            totals.iter_mut().zip(row).for_each(|(total, &value)| *total += f64::from(value));
        }
        let mean: Vec<f32> = totals.iter().map(|total| (total / (rows.len() / width).max(1) as f64) as f32).collect();
        let scatter_of = |chunk: &[f32]| {
            let centred = centred(chunk, &mean);
            cross_product(&centred, &centred, width)
        };
        let mut scatter = DMatrix::<f64>::zeros(width, width);
        for part in rows.par_chunks(CHUNK * width).map(scatter_of).collect::<Vec<_>>() {
            scatter.as_mut_slice().iter_mut().zip(part).for_each(|(total, value)| *total += f64::from(value));
        }
        let SymmetricEigen { eigenvalues, eigenvectors } = SymmetricEigen::new(scatter);
        let mut order: Vec<usize> = (0..width).collect();
        order.sort_by(|&a, &b| eigenvalues[b].total_cmp(&eigenvalues[a]));
        let axes = order[..components].iter().flat_map(|&column| {
            let axis = &eigenvectors.as_slice()[column * width..][..width];
            let largest = axis.iter().fold(0.0_f64, |best, &value| if value.abs() > best.abs() { value } else { best });
            axis.iter().map(move |value| (value * largest.signum()) as f32)
        });
        Self { mean, axes: axes.collect() }
    }

    /// Each row's coordinates on the axes.
    pub fn project(&self, rows: &[f32]) -> Vec<f32> {
        let width = self.mean.len();
        let project = |chunk: &[f32]| re_ops::host::dot_products(&centred(chunk, &self.mean), &self.axes, width);
        rows.par_chunks(CHUNK * width).map(project).collect::<Vec<_>>().concat()
    }
}

fn centred(rows: &[f32], mean: &[f32]) -> Vec<f32> {
    rows.iter().zip(mean.iter().cycle()).map(|(value, mean)| value - mean).collect()
}
