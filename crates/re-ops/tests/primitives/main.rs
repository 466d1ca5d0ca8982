//! Each primitive's kernels against its portable body, and its gradients against finite differences.

mod adam;
mod cases;
#[cfg(feature = "wgpu")]
mod gpu;
mod harness;
#[cfg(feature = "cuda")]
mod ptx;
#[cfg(feature = "wgpu")]
mod trace;

use burn::backend::Flex;

#[test]
fn cpu_kernels_equal_the_portable_bodies() {
    for case in cases::all() {
        harness::compare::<Flex, burn_ndarray::NdArray>(&case, &Default::default(), 2e-4);
    }
}

#[test]
fn cpu_gradients_equal_finite_differences() {
    cases::all().iter().filter(|case| case.is_small()).for_each(harness::check_finite_differences);
}

#[test]
fn cpu_adam_equals_the_portable_body() {
    adam::compare::<Flex, burn_ndarray::NdArray>(&Default::default());
}
