//! The real binary, on the synthetic sample.

mod harness;
mod hub;
mod train;
mod transformer;
