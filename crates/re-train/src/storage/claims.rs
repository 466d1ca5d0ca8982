//! Checking the sizes that a model's header claims, before a model of those sizes is made.

use re_data::limits;
use re_encoders::{EncoderConfig, PositionsConfig};

use super::Weights;
use crate::Blueprint;

fn product(sides: &[usize]) -> usize {
    sides.iter().fold(1, |product, &side| product.saturating_mul(side))
}

/// Each of the model's largest matrices must have some values, and no more than the whole file has. What is then
/// allocated is a small multiple of the file's size.
pub fn check_claims(blueprint: &Blueprint, weights: &Weights) -> Result<(), String> {
    let Blueprint { word_dimension, ref encoder, classifier, type_counts, .. } = *blueprint;
    let held: usize = weights.values().map(|array| array.values.len()).sum();
    let fits = |what: &str, sides: &[usize]| match (1..=held).contains(&product(sides)) {
        true => Ok(()),
        false => Err(format!("its header claims {what} of the size {sides:?}, and it holds {held} weights")),
    };
    let token_width = |positions: &PositionsConfig| {
        fits("offset vectors", &[positions.reach, positions.dimension]).map(|()| positions.token_width(word_dimension))
    };
    if classifier.labels > limits::LABELS || type_counts.is_some() {
        return Err("its header claims classifiers that no finished model has".into());
    }
    fits("word vectors", &[word_dimension])?;
    let width = match encoder {
        EncoderConfig::Qare(qare) => {
            let width = token_width(&qare.positions)?;
            fits("attention", &[qare.heads, width, width, qare.significant_words.min(1)]).map(|()| width)?
        }
        EncoderConfig::Convolutional(cnn) => {
            fits("filters", &[cnn.filters, token_width(&cnn.positions)?]).map(|()| cnn.filters)?
        }
        EncoderConfig::Recurrent(rnn) => {
            fits("states", &[rnn.hidden, rnn.hidden.max(token_width(&rnn.positions)?)]).map(|()| rnn.hidden)?
        }
        EncoderConfig::Transformer(bert) => {
            bert.check()?;
            fits("position vectors", &[bert.positions, bert.width])?;
            fits("layers", &[bert.layers, bert.width, bert.width.max(bert.inner_width)]).map(|()| bert.width)?
        }
        EncoderConfig::Features => word_dimension,
    };
    fits("a classifier", &[classifier.labels, if classifier.pair_layer { width.max(classifier.labels) } else { width }])
}
