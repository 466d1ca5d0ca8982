//! QARE and MMIL inside a module of one's own, trained by Burn's stock `Learner`.

// Burn asks for this where wgpu is used.
#![recursion_limit = "256"]

use std::error::Error;
use std::sync::Arc;

use burn::backend::Autodiff;
use burn::data::dataloader::batcher::Batcher;
use burn::data::dataloader::{DataLoader, DataLoaderBuilder};
use burn::data::dataset::InMemDataset;
use burn::module::AutodiffModule;
use burn::nn::{Embedding, EmbeddingConfig, Initializer, LayerNorm, LayerNormConfig};
use burn::optim::AdamConfig;
use burn::prelude::*;
use burn::tensor::backend::AutodiffBackend;
use burn::train::metric::LossMetric;
use burn::train::{InferenceStep, Learner, SupervisedTraining, TrainOutput, TrainStep};
use burn_re::data::{BagKey, Bags, Dataset, ReadOptions, Sentences, Tokenizer, Vocabulary};
use burn_re::denoise::{BagStrategy, Classifier, ClassifierConfig, LabelledBags, Mmil, total_loss};
use burn_re::encoders::{Batch, Encoder, Noise, Qare, QareConfig};
use burn_re::ops::{OpsBackend, Segments, to_vec};
use burn_re::train::StepLoss;

#[cfg(not(feature = "wgpu"))]
type Inner = burn::backend::NdArray;
#[cfg(feature = "wgpu")]
type Inner = burn::backend::Wgpu;

const WORD_DIMENSION: usize = 8;
const BAGS: u32 = 60;

/// burn-re's encoder and classifier between two of Burn's own layers.
#[derive(Module, Debug)]
struct Network<B: Backend> {
    words: Embedding<B>,
    encoder: Qare<B>,
    norm: LayerNorm<B>,
    classifier: Classifier<B>,
}

type Input = (Batch, LabelledBags);

impl<B: OpsBackend> Network<B> {
    fn new(words: usize, labels: usize, device: &B::Device) -> Self {
        let noise = &mut Noise::seeded(0);
        let encoder: Qare<B> = QareConfig::default().init(WORD_DIMENSION, noise, device);
        let small = Initializer::Normal { mean: 0.0, std: 0.3 };
        Self {
            words: EmbeddingConfig::new(words, WORD_DIMENSION).with_initializer(small).init(device),
            norm: LayerNormConfig::new(encoder.width()).init(device),
            classifier: ClassifierConfig::new(labels).init(encoder.width(), noise, device),
            encoder,
        }
    }

    fn loss(&self, (sentences, bags): Input, noise: &mut Noise) -> Tensor<B, 1> {
        let vectors = self.encoder.forward(self.words.weight.val(), &sentences, noise).vectors;
        total_loss(Mmil::default().losses(self.norm.forward(vectors), &bags, &self.classifier, noise))
    }
}

impl<B: AutodiffBackend + OpsBackend> TrainStep for Network<B> {
    type Input = Input;
    type Output = StepLoss<B>;

    fn step(&self, input: Input) -> TrainOutput<StepLoss<B>> {
        let mut noise = Noise::seeded(input.0.sentences.rows() as u64);
        let loss = self.loss(input, &mut noise);
        TrainOutput::new(self, loss.backward(), StepLoss(loss))
    }
}

impl<B: OpsBackend> InferenceStep for Network<B> {
    type Input = Input;
    type Output = StepLoss<B>;

    fn step(&self, input: Input) -> StepLoss<B> {
        StepLoss(self.loss(input, &mut Noise::none()))
    }
}

/// Makes batches of the bags with the given numbers.
#[derive(Clone)]
struct Corpus(Arc<(Sentences, Bags)>);

impl<B: Backend> Batcher<B, usize, Input> for Corpus {
    fn batch(&self, chosen: Vec<usize>, _: &B::Device) -> Input {
        let (sentences, bags) = &*self.0;
        let members: Vec<u32> = chosen.iter().flat_map(|&bag| &bags.members[bag]).copied().collect();
        let sizes = Segments::from_lengths(chosen.iter().map(|&bag| bags.members[bag].len()));
        (Batch::new(sentences, &members), LabelledBags::new(sizes, chosen.iter().map(|&bag| &bags.labels[bag])))
    }
}

impl Corpus {
    fn loader<B: Backend>(&self, batch_size: usize) -> Arc<dyn DataLoader<B, Input>> {
        let bags = InMemDataset::new((0..self.0.1.len()).collect());
        DataLoaderBuilder::new(self.clone()).batch_size(batch_size).shuffle(0).build(bags)
    }

    fn loss(&self, network: &Network<Inner>) -> f32 {
        let all = self.loader::<Inner>(self.0.1.len()).iter().next().expect("the corpus has a bag");
        to_vec(network.step(all).0)[0]
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../datasets/sample/corpus/valid.jsonl");
    let dataset = Dataset::read(path, &Tokenizer::default(), &ReadOptions::default())?;
    let vocabulary = Vocabulary::new(dataset.lexicon.iter());
    let bags = Bags::new(&dataset, &Vec::from_iter(0..BAGS), BagKey::PairAndRelation, &dataset.relations);
    let (corpus, device) = (Corpus(Arc::new((vocabulary.encode(&dataset), bags))), Default::default());

    Inner::seed(&device, 0);
    let network = Network::<Autodiff<Inner>>::new(vocabulary.words().len(), dataset.relations.len(), &device);
    let (before, logs) = (corpus.loss(&network.valid()), tempfile::tempdir()?);
    let training = SupervisedTraining::new(&logs, corpus.loader(10), corpus.loader(100))
        .metric_train_numeric(LossMetric::new())
        .metric_valid_numeric(LossMetric::new())
        .num_epochs(12);
    let after = corpus.loss(&training.launch(Learner::new(network, AdamConfig::new().init(), 0.01)).model);

    eprintln!("the loss went from {before:.3} to {after:.3}");
    if after < before / 4.0 { Ok(()) } else { Err("the network has not learned".into()) }
}
