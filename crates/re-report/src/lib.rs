//! re-report
