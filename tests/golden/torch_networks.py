"""The networks in PyTorch's own layers, for the reference files and the benchmark."""
import math
from dataclasses import dataclass

import torch
from torch import nn


@dataclass
class Shape:
    """As NetworkShape in models/nn/network.hpp."""
    architecture: str
    inputs: int
    steps: int
    extras: int = 0
    units: int = 16
    taps: int = 3
    filters: int = 16
    hidden: int = 0
    outputs: int = 1

    @property
    def input_size(self):
        return self.steps * self.inputs + self.extras


def flat_dense(layer, part):
    return [part(layer.weight).flatten(), part(layer.bias)]


def flat_lstm(layer, part):
    """pondwatch keeps one bias, as the last column; PyTorch's second is held at zero."""
    names = ("weight_ih_l0", "weight_hh_l0", "bias_ih_l0")
    suffixes = ("", "_reverse") if layer.bidirectional else ("",)
    return [torch.column_stack([part(getattr(layer, name + suffix)) for name in names]).flatten()
            for suffix in suffixes]


class Network(nn.Module):
    def __init__(self, shape, lstm_inputs, directions):
        super().__init__()
        self.shape = shape
        self.lstm = nn.LSTM(lstm_inputs, shape.units, batch_first=True, bidirectional=directions == 2)
        for name, weight in self.lstm.named_parameters():
            if name.startswith("bias_hh"):
                weight.requires_grad_(False).zero_()
        width = directions * shape.units + shape.extras
        hidden = [nn.Linear(width, shape.hidden), nn.ReLU()] if shape.hidden else []
        self.head = nn.Sequential(*hidden, nn.Linear(shape.hidden or width, shape.outputs))

    def forward(self, batch):
        shape = self.shape
        size = shape.steps * shape.inputs
        if not shape.extras:
            return self.head(self.features(batch.reshape(-1, shape.steps, shape.inputs)))
        features = self.features(batch[:, :size].reshape(-1, shape.steps, shape.inputs))
        return self.head(torch.cat([features, batch[:, size:]], 1))

    def flat(self, part=lambda weight: weight.detach()):
        """The weights, or some part of each such as its gradient, in pondwatch's order."""
        head = [piece for layer in self.head if isinstance(layer, nn.Linear) for piece in flat_dense(layer, part)]
        return torch.cat(self.flat_body(part) + head)


class CovBiLstm(Network):
    def __init__(self, shape):
        super().__init__(shape, shape.inputs, 2)
        self.taps = nn.Parameter(torch.randn(shape.taps) / 2)
        self.bias = nn.Parameter(torch.randn(2 * shape.units) / 10)

    def features(self, window):
        states = self.lstm(window)[0]
        count = self.shape.steps - self.shape.taps + 1
        convolved = states[:, :count] * self.taps[0]
        for k in range(1, self.shape.taps):
            convolved = convolved + states[:, k:k + count] * self.taps[k]
        return convolved.max(1)[0] + self.bias

    def flat_body(self, part):
        return flat_lstm(self.lstm, part) + [part(self.taps), part(self.bias)]


class CnnLstmAttn(Network):
    def __init__(self, shape):
        super().__init__(shape, shape.filters, 1)
        self.convolution = nn.Conv1d(shape.inputs, shape.filters, shape.taps)
        self.projection = nn.Linear(shape.units, 3 * shape.units)

    def features(self, window):
        states = self.lstm(self.convolution(window.transpose(1, 2)).relu().transpose(1, 2))[0]
        query, key, value = self.projection(states).split(self.shape.units, 2)
        return ((query @ key.transpose(1, 2) / math.sqrt(self.shape.units)).softmax(2) @ value).mean(1)

    def flat_body(self, part):
        convolution = [part(self.convolution.weight).transpose(1, 2).flatten(), part(self.convolution.bias)]
        return convolution + flat_lstm(self.lstm, part) + flat_dense(self.projection, part)


def build(shape):
    return {"cov-bilstm": CovBiLstm, "cnn-lstm-attn": CnnLstmAttn}[shape.architecture](shape)


def alert_loss(logits, labels, costs, gamma):
    """Cross-entropy plus the expected transition cost; `costs` has each example's row a(current level, .)."""
    return nn.functional.cross_entropy(logits, labels) + gamma * (logits.softmax(1) * costs).sum(1).mean()


def write_arrays(path, network, arrays):
    """One named array a line, after the network as Network::read() takes it; see tests/golden/arrays.hpp."""
    fields = dict(vars(network.shape))
    lines = [f"network.architecture {fields.pop('architecture')}"]
    lines += [f"network.{key} {value}" for key, value in fields.items()]
    for key, values in {"network.weights": network.flat(), **arrays}.items():
        lines.append(key + "".join(f" {value:.7g}" for value in torch.as_tensor(values).flatten().tolist()))
    path.write_text("\n".join(lines) + "\n")
