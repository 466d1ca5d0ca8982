//! Starting a run from a pretrained transformer.

use burn::backend::Flex;
use re_encoders::AnyEncoder;
use re_pretrained::{DEFAULT_MODEL, ModelFiles};

use super::Notice;
use crate::reader::Reader;
use crate::storage::{Array, WORDS, Weights, named};
use crate::{Result, Settings, Vectors};

/// The model's tokenizer, and its weights under the names that they have in a [`Model`](crate::Model).
pub(super) fn load(settings: &Settings, notify: &(dyn Fn(Notice) + Sync)) -> Result<(Reader, Weights)> {
    if settings.vectors != Vectors::Random {
        notify(Notice::Warning("a transformer has its own word vectors, so those that were given are not used".into()));
    }
    let name = settings.pretrained.as_deref().unwrap_or(DEFAULT_MODEL);
    let news = format!("downloading {name}; it is cached for later runs");
    let files = ModelFiles::fetch(name, &Notice::of_progress("downloading the model", news, notify))?;
    let model = files.load::<Flex>(&Default::default())?;
    let table = (WORDS.into(), model.words_with_markers()?.into_primitive().tensor());
    let layers = named(&AnyEncoder::Transformer(model.bert)).into_iter();
    let tensors = layers.map(|(name, tensor)| (format!("encoder.{name}"), tensor)).chain([table]);
    let weights = tensors.map(|(name, tensor)| (name, Array::read::<Flex>(tensor))).collect();
    Ok((Reader::Pieces { pieces: model.pieces.into(), config: model.config }, weights))
}
