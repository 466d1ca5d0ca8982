//! re-denoise
