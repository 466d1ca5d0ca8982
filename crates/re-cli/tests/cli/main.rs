//! The real binary, on the synthetic sample.

mod harness;
mod train;
