//! A model's weights on the host, by name: what is stored, averaged and moved between back ends.

use std::collections::BTreeMap;

use burn::module::{ModuleMapper, ModuleVisitor, Param};
use burn::prelude::*;
use burn::tensor::DType;
use burn::tensor::ops::FloatTensor;
use re_ops::ranked;

/// The name of the word table.
pub const WORDS: &str = "words";

/// One tensor on the host.
#[derive(Debug, Clone, PartialEq)]
pub struct Array {
    pub shape: Vec<usize>,
    pub values: Vec<f32>,
}

impl Array {
    pub fn read<B: Backend>(tensor: FloatTensor<B>) -> Self {
        let data = burn::tensor::read_sync(B::float_into_data(tensor)).expect("the device gives its tensors back");
        let shape = data.shape.to_vec();
        Self { shape, values: data.convert_dtype(DType::F32).into_vec().expect("the data was just converted to f32") }
    }

    pub fn upload<B: Backend>(self, device: &B::Device) -> FloatTensor<B> {
        B::float_from_data(TensorData::new(self.values, self.shape), device)
    }
}

pub type Weights = BTreeMap<String, Array>;

/// Each weight of a module with its dotted name, in the order in which [`replace`] takes them.
pub fn named<B: Backend>(module: &impl Module<B>) -> Vec<(String, FloatTensor<B>)> {
    struct Named<B: Backend>(Vec<String>, Vec<(String, FloatTensor<B>)>);

    impl<B: Backend> ModuleVisitor<B> for Named<B> {
        fn enter_module(&mut self, name: &str, _: &str) {
            self.0.push(name.into());
        }

        fn exit_module(&mut self, _: &str, _: &str) {
            self.0.pop();
        }

        fn visit_float<const D: usize>(&mut self, param: &Param<Tensor<B, D>>) {
            self.1.push((self.0.join("."), param.val().into_primitive().tensor()));
        }
    }

    let mut visitor = Named(Vec::new(), Vec::new());
    module.visit(&mut visitor);
    visitor.1
}

/// The module with these weights in place of its own.
pub fn replace<B: Backend, M: Module<B>>(module: M, weights: impl Iterator<Item = FloatTensor<B>>) -> M {
    struct Replace<I>(I);

    impl<B: Backend, I: Iterator<Item = FloatTensor<B>>> ModuleMapper<B> for Replace<I> {
        fn map_float<const D: usize>(&mut self, param: Param<Tensor<B, D>>) -> Param<Tensor<B, D>> {
            param.map(|_| ranked(self.0.next().expect("there is a tensor for each weight")))
        }
    }

    module.map(&mut Replace(weights))
}
