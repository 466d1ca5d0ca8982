//! The real binary, on the synthetic sample.

mod harness;
mod train;
mod transformer;
