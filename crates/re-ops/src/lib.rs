//! re-ops
