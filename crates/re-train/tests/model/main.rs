//! The models and metrics against outside references, worked examples and their own invariants.

mod combinations;
mod golden;
mod metrics;
mod worked;

fn assert_close(actual: &[f32], expected: &[f32], tolerance: f32, what: &str) {
    assert_eq!(actual.len(), expected.len(), "{what}: lengths");
    let close = actual.iter().zip(expected).all(|(a, e)| (a - e).abs() <= tolerance * e.abs().max(1.0));
    assert!(close, "{what}: {actual:?}, expected {expected:?}");
}

fn sample() -> re_data::Corpus {
    re_data::Corpus::find(concat!(env!("CARGO_MANIFEST_DIR"), "/../../datasets/sample/corpus")).unwrap()
}
