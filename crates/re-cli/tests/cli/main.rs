//! The real binary, on the synthetic sample.

mod audit;
mod backends;
mod checkpoints;
mod compare;
mod extract;
mod faults;
mod files;
mod harness;
mod hub;
mod label;
mod report;
mod scripts;
mod sizes;
mod train;
mod transformer;
#[cfg(unix)]
mod tutorial;
