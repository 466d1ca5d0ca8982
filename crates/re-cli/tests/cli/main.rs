//! The real binary, on the synthetic sample.

mod backends;
mod checkpoints;
mod faults;
mod files;
mod harness;
mod hub;
mod sizes;
mod train;
mod transformer;
