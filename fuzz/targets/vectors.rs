//! Word vectors as text, as word2vec's binary, and as a NumPy matrix.
#![no_main]

use burn_re_fuzz::file;
use re_data::WordVectors;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if bytes.starts_with(b"\x93NUMPY") {
        file("word2id.json", br#"{"kesh": 1, "lives": 0}"#);
    }
    if let Ok(vectors) = WordVectors::read(file("vectors", bytes)) {
        assert!(vectors.dimension > 0 && vectors.values.len() == vectors.words.len() * vectors.dimension);
        assert!(vectors.values.iter().all(|value| value.is_finite()));
    }
});
