//! re-cli
