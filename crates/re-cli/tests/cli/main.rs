//! The real binary, on the synthetic sample.

mod backends;
mod harness;
mod hub;
mod train;
mod transformer;
