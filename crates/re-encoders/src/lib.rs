//! re-encoders
