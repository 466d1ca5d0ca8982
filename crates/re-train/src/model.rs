//! The model as a Burn module: a word table, an encoder, a classifier and a bag strategy.

use burn::backend::Flex;
use burn::module::{AutodiffModule, Param};
use burn::prelude::*;
use burn::tensor::backend::AutodiffBackend;
use burn::train::metric::{Adaptor, LossInput};
use burn::train::{InferenceStep, ItemLazy, TrainOutput, TrainStep};
use re_denoise::{BagStrategy, Classifier, LabelledBags, LossTerm, total_loss};
use re_encoders::{Batch, Dense, Encoder, Noise};
use re_ops::{CrossEntropy, Link, Lookup, OpsBackend, cross_entropy, from_vec, gather, to_vec};

use crate::Blueprint;

/// The share of the loss that the entity types have in the first phase of transfer.
const TYPES_SHARE: f32 = 0.3;

/// An encoder under a bag strategy. [`Trainer`](crate::Trainer) trains it fastest; Burn's `Learner` can too.
#[derive(Module, Debug)]
pub struct Model<B: Backend, E, S> {
    /// `[rows, word dimension]`
    pub words: Param<Tensor<B, 2>>,
    /// The encoder.
    pub encoder: E,
    /// The relation classifier.
    pub classifier: Classifier<B>,
    /// The classifiers of the head's and the tail's type, or none.
    pub types: Vec<Dense<B>>,
    /// The bag strategy.
    #[module(skip)]
    pub bags: S,
}

/// What one step, or one shard of it, trains on.
#[derive(Debug, Clone)]
pub struct TrainingBatch {
    /// The sentences, bag after bag.
    pub sentences: Batch,
    /// The bags and their labels.
    pub bags: LabelledBags,
    /// The type of each sentence's head and tail. Read only by a model with type classifiers.
    pub types: Vec<[Option<u32>; 2]>,
    /// The source of its dropout and perturbations.
    pub noise: Noise,
}

impl<B: OpsBackend, E: Encoder<B>, S: BagStrategy> Model<B, E, S> {
    /// Puts untrained classifiers on an encoder and its table, `[rows, word dimension]`.
    pub fn new(words: Tensor<B, 2>, encoder: E, bags: S, blueprint: &Blueprint, noise: &mut Noise) -> Self {
        let device = words.device();
        let classifier = blueprint.classifier.init(encoder.width(), noise, &device);
        let sizes =
            blueprint.type_counts.into_iter().flatten().filter_map(|count| Some((encoder.entity_width()?, count)));
        let types = sizes.map(|(width, count)| Dense::new(width, count, noise, &device)).collect();
        Self { words: Param::from_tensor(words), encoder, classifier, types, bags }
    }

    /// Each sentence's logits, `[sentences, labels]`, and the encoder's [significance](re_encoders::Encoding) of tokens.
    pub fn logits(&self, batch: &Batch) -> (Tensor<B, 2>, Option<Tensor<B, 2>>) {
        let encoding = self.encoder.forward(self.words.val(), batch, &mut Noise::none());
        (self.classifier.output.forward(encoding.vectors), encoding.significance)
    }

    /// The terms of the training loss. The bag strategy's come first.
    pub fn losses(&self, batch: TrainingBatch) -> Vec<LossTerm<B>> {
        let TrainingBatch { mut sentences, bags, types, mut noise } = batch;
        sentences.wants_entities = !self.types.is_empty();
        let encoding = self.encoder.forward(self.words.val(), &sentences, &mut noise);
        let mut terms = self.bags.losses(encoding.vectors, &bags, &self.classifier, &mut noise);
        if let Some(entities) = encoding.entities.filter(|_| sentences.wants_entities) {
            terms.iter_mut().for_each(|term| term.weight *= 1.0 - TYPES_SHARE);
            terms.extend((0..2).map(|side| self.type_loss(entities.clone(), &types, side)));
        }
        terms
    }

    /// # Shapes
    /// - entities: `[2 · sentences, entity width]`
    fn type_loss(&self, entities: Tensor<B, 2>, types: &[[Option<u32>; 2]], side: usize) -> LossTerm<B> {
        let (count, device) = (self.types[side].outputs(), entities.device());
        let states =
            gather(entities, Lookup::rows((0..types.len()).map(|row| (2 * row + side) as u32).collect::<Vec<_>>()));
        let (mut targets, mut typed) = (vec![0.0; types.len() * count], 0);
        for (row, kind) in types.iter().enumerate().filter_map(|(row, types)| Some((row, types[side]?))) {
            targets[row * count + kind as usize] = 1.0;
            typed += 1;
        }
        let plain = CrossEntropy { link: Link::Softmax, discriminative: 0.0 };
        let losses =
            cross_entropy(self.types[side].forward(states), from_vec(targets, [types.len(), count], &device), plain);
        LossTerm { weight: TYPES_SHARE * 0.5 / count as f32, ..LossTerm::over(losses, typed) }
    }
}

/// The loss of one step, `[1]`, as Burn's `LossMetric` reads it.
#[derive(Debug, Clone)]
pub struct StepLoss<B: Backend>(pub Tensor<B, 1>);

impl<B: Backend> ItemLazy for StepLoss<B> {
    type ItemSync = StepLoss<Flex>;

    fn sync(self) -> StepLoss<Flex> {
        StepLoss(from_vec(to_vec(self.0), [1], &Default::default()))
    }
}

impl<B: Backend> Adaptor<LossInput<B>> for StepLoss<B> {
    fn adapt(&self) -> LossInput<B> {
        LossInput::new(self.0.clone())
    }
}

impl<B: AutodiffBackend + OpsBackend, E: Encoder<B>, S: BagStrategy> TrainStep for Model<B, E, S>
where
    Self: AutodiffModule<B>,
{
    type Input = TrainingBatch;
    type Output = StepLoss<B>;

    fn step(&self, batch: TrainingBatch) -> TrainOutput<StepLoss<B>> {
        let loss = total_loss(self.losses(batch));
        TrainOutput::new(self, loss.backward(), StepLoss(loss))
    }
}

impl<B: OpsBackend, E: Encoder<B>, S: BagStrategy> InferenceStep for Model<B, E, S> {
    type Input = TrainingBatch;
    type Output = StepLoss<B>;

    fn step(&self, batch: TrainingBatch) -> StepLoss<B> {
        StepLoss(total_loss(self.losses(TrainingBatch { noise: Noise::none(), ..batch })))
    }
}
