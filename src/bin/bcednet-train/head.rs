//! A reader's float layers, in training.

use bcednet::model::{Architecture, FloatDense, LstmWeights};
use tch::{Device, Kind, Tensor};

pub type Tensors = std::collections::BTreeMap<String, Tensor>;

/// CTC starts by learning that most steps are blank; this spares it the lesson.
const BLANK_BIAS: f64 = 4.0;

pub fn key(layer: &str, tensor: &str) -> String {
    format!("lstm.{layer}.{tensor}")
}

/// Untrained parameters, if the graph has an LSTM. Weights are outputs × inputs.
pub fn initial(architecture: &Architecture) -> Tensors {
    let mut tensors = Tensors::new();
    for (layer, [inputs, outputs]) in
        LstmWeights::NAMES.into_iter().zip(LstmWeights::shapes(architecture).into_iter().flatten())
    {
        let spread = (inputs as f64).powf(-0.5);
        let (inputs, outputs, options) = (inputs as i64, outputs as i64, (Kind::Float, Device::Cpu));
        let offset = Tensor::zeros([outputs], options);
        let _ = match layer {
            "classify" => offset.get(0).fill_(BLANK_BIAS),
            // The forget gates start open.
            "rightward" | "leftward" => offset.view([4, -1]).get(1).fill_(1.0),
            _ => offset.shallow_clone(),
        };
        tensors.insert(
            key(layer, "weights"),
            Tensor::empty([outputs, inputs], options).uniform_(-spread, spread),
        );
        tensors.insert(key(layer, "offset"), offset);
    }
    tensors
}

/// From the last block's values to logits: images × columns × classes.
pub fn logits(parameters: &Tensors, values: &Tensor) -> Tensor {
    let layer = |name| (&parameters[&key(name, "weights")], &parameters[&key(name, "offset")]);
    // The matrices are multiplied in bf16 if the values are; the logits are f32.
    let kind = if values.kind() == Kind::BFloat16 { Kind::BFloat16 } else { Kind::Float };
    let dense = |x: Tensor, name| {
        let (weights, offset) = layer(name);
        x.to_kind(kind).linear(&weights.to_kind(kind), None::<Tensor>) + offset
    };
    let features = dense(values.transpose(1, 2).flatten(2, 3), "project").relu();
    let (images, _, width) = features.size3().expect("three dimensions");
    let hidden = layer("rightward").1.size()[0] / 4;
    let direction = |name| {
        let (weights, offset) = layer(name);
        let part = |start, length| weights.narrow(1, start, length);
        [part(0, width), part(width, hidden), offset.shallow_clone(), offset.detach().zeros_like()]
    };
    let lstm_kind = if values.device().is_cuda() { Kind::Float } else { kind };
    let weights =
        ["rightward", "leftward"].into_iter().flat_map(direction).map(|part| part.to_kind(lstm_kind));
    let (weights, features) = (as_cudnn_stores(&Vec::from_iter(weights)), features.to_kind(lstm_kind));
    let start = [(); 2].map(|()| Tensor::zeros([2, images, hidden], (lstm_kind, values.device())));
    let (states, _, _) = features.lstm(&start, &weights, true, 1, 0.0, features.requires_grad(), true, true);
    dense(Tensor::cat(&[features, states], 2), "classify")
}

/// The same tensors as views of one buffer, matrices first. Otherwise cuDNN warns at every step.
fn as_cudnn_stores(tensors: &[Tensor]) -> Vec<Tensor> {
    let mut order = Vec::from_iter(0..tensors.len());
    order.sort_by_key(|&at| tensors[at].dim() == 1);
    let buffer = Tensor::cat(&Vec::from_iter(order.iter().map(|&at| tensors[at].reshape(-1))), 0);
    let lengths = Vec::from_iter(order.iter().map(|&at| tensors[at].numel() as i64));
    let mut views = Vec::from_iter(order.into_iter().zip(buffer.split_with_sizes(lengths, 0)));
    views.sort_by_key(|&(at, _)| at);
    views.into_iter().map(|(at, view)| view.view_as(&tensors[at])).collect()
}

/// The parameters in 8 bits, if there are any.
pub fn export(parameters: &Tensors) -> Option<bcednet::Result<LstmWeights>> {
    let floats = |tensor: &Tensor| -> Vec<f32> {
        Vec::try_from(tensor.detach().to_device(Device::Cpu).reshape(-1)).expect("a vector")
    };
    let [project, rightward, leftward, classify] = LstmWeights::NAMES.map(|name| {
        let weights = floats(&parameters.get(&key(name, "weights"))?.tr());
        Some(FloatDense { weights, biases: floats(&parameters[&key(name, "offset")]) })
    });
    Some(LstmWeights::quantise(&[project?, rightward?, leftward?, classify?]))
}
