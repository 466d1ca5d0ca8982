//! The real binary, on the synthetic sample.

mod backends;
mod checkpoints;
mod compare;
mod faults;
mod files;
mod harness;
mod hub;
mod report;
mod sizes;
mod train;
mod transformer;
