//! One optimiser step, cut into shards that run on several cores or devices.
//!
//! The engine owns the weights as plain tensors, so that Adam changes them in place. Each shard gets a model of its
//! own over them, and so a tape of its own, in which the word table is just the rows that the shard uses.

use burn::backend::Autodiff;
use burn::prelude::*;
use burn::tensor::backend::AutodiffBackend;
use burn::tensor::ops::{FloatTensor, FloatTensorOps};
use burn::tensor::{TensorMetadata, Transaction};
use rayon::prelude::*;
use re_denoise::{LossTerm, total_loss};
use re_encoders::Noise;
use re_ops::{AdamStep, Lookup, Moments, OpsBackend, RowGroups, adam, adam_rows, gather, ranked};

use crate::runtime::{skeleton, take_in_order};
use crate::storage::{Array, WORDS, Weights, replace};
use crate::{Architecture, Blueprint, Model, TrainingBatch};

const MOMENTS: [&str; 4] = ["dense.mean", "dense.variance", "words.mean", "words.variance"];

/// Which threads hand work to the devices.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Feeding {
    /// The CPU works on the thread that asks.
    EveryThread,
    /// GPUs work behind a queue for each thread, and an update in place is ordered only within its own queue.
    OneThread,
}

impl Feeding {
    pub fn of(backend: &str) -> Self {
        if backend == "cpu" { Self::EveryThread } else { Self::OneThread }
    }

    fn map<T: Send, U: Send>(self, items: Vec<T>, work: impl Fn(T) -> U + Send + Sync) -> Vec<U> {
        match self {
            Self::EveryThread => items.into_par_iter().map(work).collect(),
            Self::OneThread => items.into_iter().map(work).collect(),
        }
    }
}

fn moved<B: OpsBackend>(tensor: Tensor<B, 1>, device: &B::Device) -> Tensor<B, 1> {
    ranked(B::transfer(tensor.into_primitive().tensor(), device))
}

/// A step, ready to run.
pub(crate) struct Step {
    /// Each shard's batch, and the table rows that it refers to.
    pub shards: Vec<(TrainingBatch, Vec<u32>)>,
    /// Those rows, shard after shard.
    pub rows: RowGroups,
    pub dense_step: AdamStep,
    pub word_step: AdamStep,
}

/// Sums over some steps.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct StepSums {
    pub loss: f64,
    /// The rows that count in the first term of the loss: for MMIL, the sentences that are in some true set.
    pub counted: f64,
}

pub(crate) trait Engine: Send {
    /// Reads nothing back from the device.
    fn step(&mut self, step: Step);

    /// The sums over the steps since the last call.
    fn sums(&mut self) -> StepSums;

    fn weights(&self) -> Weights;

    fn moments(&self) -> Weights;
}

/// What Adam changes. It is taken out of the engine for the update, which needs to be its only owner.
struct State<B: Backend> {
    table: Tensor<B, 2>,
    table_moments: Moments<B, 2>,
    dense: Vec<FloatTensor<B>>,
    dense_moments: Moments<B, 1>,
}

pub(crate) struct ShardedEngine<B: OpsBackend, A: Architecture> {
    skeleton: Model<Autodiff<B>, A::Encoder<Autodiff<B>>, A::Bags>,
    devices: Vec<B::Device>,
    feeding: Feeding,
    dense_names: Vec<String>,
    state: Option<State<B>>,
    /// Each shard's loss and counts, until they are asked for.
    unread: Vec<[Tensor<B, 1>; 2]>,
}

/// A shard after its forward pass. The first leaf is its word rows.
struct Forward<B: OpsBackend> {
    leaves: Vec<FloatTensor<Autodiff<B>>>,
    terms: Vec<LossTerm<Autodiff<B>>>,
}

impl<B: OpsBackend, A: Architecture> ShardedEngine<B, A> {
    pub fn new(
        architecture: &A,
        blueprint: &Blueprint,
        devices: Vec<B::Device>,
        feeding: Feeding,
        mut weights: Weights,
        mut moments: Weights,
    ) -> Result<Self, String> {
        let device = &devices[0];
        let skeleton = skeleton(architecture, blueprint, &mut Noise::none(), device);
        let (mut dense_names, arrays): (Vec<_>, Vec<_>) = take_in_order(&skeleton, &mut weights)?.into_iter().unzip();
        let sizes = [vec![arrays[1..].iter().map(|array| array.values.len()).sum()], arrays[0].shape.clone()];
        let mut moment = |at: usize| match moments.remove(MOMENTS[at]) {
            Some(array) if array.shape != sizes[at / 2] => {
                Err(format!("the moment `{}` has the wrong shape", MOMENTS[at]))
            }
            Some(array) => Ok(array.upload::<B>(device)),
            None => Ok(B::float_zeros(sizes[at / 2].clone().into(), device, burn::tensor::FloatDType::F32)),
        };
        let dense_moments = Moments { mean: ranked(moment(0)?), variance: ranked(moment(1)?) };
        let table_moments = Moments { mean: ranked(moment(2)?), variance: ranked(moment(3)?) };
        let mut dense: Vec<_> = arrays.into_iter().map(|array| array.upload::<B>(device)).collect();
        dense_names.remove(0);
        let state = State { table: ranked(dense.remove(0)), table_moments, dense, dense_moments };
        Ok(Self { skeleton, devices, feeding, dense_names, state: Some(state), unread: Vec::new() })
    }

    fn state(&self) -> &State<B> {
        self.state.as_ref().expect("the state is put back after each step")
    }

    fn forward(&self, batch: TrainingBatch, rows: Vec<u32>, device: &B::Device) -> Forward<B> {
        let rows = gather(self.state().table.clone(), Lookup::rows(rows)).into_primitive().tensor();
        let leaf = |weight| {
            Autodiff::<B>::float_set_require_grad(Autodiff::<B>::from_inner(B::transfer(weight, device)), true)
        };
        let leaves: Vec<_> = std::iter::once(rows).chain(self.state().dense.iter().cloned()).map(leaf).collect();
        Forward { terms: replace(self.skeleton.clone(), leaves.iter().cloned()).losses(batch), leaves }
    }

    /// The shard's share of the loss, and the gradient of each leaf, on the first device.
    fn backward(&self, forward: Forward<B>, counts: &[Tensor<B, 1>]) -> (Tensor<B, 1>, Vec<FloatTensor<B>>) {
        let Forward { leaves, terms } = forward;
        let whole_step = |(term, counts): (LossTerm<_>, &Tensor<B, 1>)| LossTerm {
            counts: Tensor::from_inner(moved(counts.clone(), &term.losses.device())),
            ..term
        };
        let loss = total_loss(terms.into_iter().zip(counts).map(whole_step));
        let mut grads = loss.backward();
        let grad = |leaf| match Autodiff::<B>::grad_remove(leaf, &mut grads) {
            Some(grad) => B::transfer(grad, &self.devices[0]),
            None => B::float_zeros(leaf.shape(), &self.devices[0], leaf.dtype().into()),
        };
        (moved(loss.inner(), &self.devices[0]), leaves.iter().map(grad).collect())
    }
}

impl<B: OpsBackend, A: Architecture> Engine for ShardedEngine<B, A> {
    fn step(&mut self, step: Step) {
        let Step { shards, rows, dense_step, word_step } = step;
        let several = shards.len() > 1;
        let forward = |(at, (batch, rows))| self.forward(batch, rows, &self.devices[at % self.devices.len()]);
        let forwards: Vec<Forward<B>> = self.feeding.map(shards.into_iter().enumerate().collect(), forward);

        let joined_counts = |term: usize| {
            let mut counts: Vec<_> = forwards
                .iter()
                .map(|shard| moved(shard.terms[term].counts.clone().inner(), &self.devices[0]))
                .collect();
            if several { Tensor::cat(counts, 0) } else { counts.remove(0) }
        };
        let counts: Vec<_> = (0..forwards[0].terms.len()).map(joined_counts).collect();
        let (losses, mut grads): (Vec<_>, Vec<_>) =
            self.feeding.map(forwards, |forward| self.backward(forward, &counts)).into_iter().unzip();
        self.unread.push([losses.into_iter().reduce(Tensor::add).expect("a step has a shard"), counts[0].clone()]);

        let State { table, table_moments, dense, dense_moments } =
            self.state.take().expect("the state is put back after each step");
        let row_grads = grads.iter_mut().map(|grads| ranked(grads.remove(0))).collect();
        let update_rows = move || adam_rows(table, table_moments, &rows, row_grads, word_step);
        let update_dense = move || adam::<B>(dense, dense_moments, &grads.concat(), dense_step);
        let ((table, table_moments), (dense, dense_moments)) = if several && self.feeding == Feeding::EveryThread {
            rayon::join(update_rows, update_dense)
        } else {
            (update_rows(), update_dense())
        };
        self.state = Some(State { table, table_moments, dense, dense_moments });
    }

    fn sums(&mut self) -> StepSums {
        if self.unread.is_empty() {
            return StepSums::default();
        }
        let data = self.unread.drain(..).flatten().fold(Transaction::default(), Transaction::register).execute();
        let values = |first: usize| data.iter().skip(first).step_by(2).flat_map(|data| data.iter::<f64>());
        StepSums { loss: values(0).sum(), counted: values(1).filter(|&count| count > 0.0).count() as f64 }
    }

    fn weights(&self) -> Weights {
        let table = (WORDS.to_owned(), self.state().table.clone().into_primitive().tensor());
        let dense = self.dense_names.iter().cloned().zip(self.state().dense.iter().cloned());
        dense.chain([table]).map(|(name, tensor)| (name, Array::read::<B>(tensor))).collect()
    }

    fn moments(&self) -> Weights {
        let State { dense_moments: dense, table_moments: table, .. } = self.state();
        let dense = [&dense.mean, &dense.variance].map(|moment| moment.clone().into_primitive().tensor());
        let table = [&table.mean, &table.variance].map(|moment| moment.clone().into_primitive().tensor());
        MOMENTS
            .into_iter()
            .zip(dense.into_iter().chain(table))
            .map(|(name, tensor)| (name.into(), Array::read::<B>(tensor)))
            .collect()
    }
}
