"""Graftline's two networks from PyTorch's stock modules, to check its arithmetic and to time it against."""

import math

import torch
from torch import nn
from torch.nn import functional

PAD, START, END = 0, 2, 3


class Transformer(nn.Module):
    def __init__(self, shape, dropout):
        super().__init__()
        self.shape = shape
        width, pre = shape["width"], shape["norm"] == "pre"
        options = {"dim_feedforward": shape["feed_forward"], "dropout": 0.0, "batch_first": True, "norm_first": pre}
        layers = range(shape["layers"])
        self.embedding = nn.Embedding(shape["vocabulary"], width)
        self.encoder = nn.ModuleList(nn.TransformerEncoderLayer(width, shape["heads"], **options) for _ in layers)
        self.decoder = nn.ModuleList(nn.TransformerDecoderLayer(width, shape["heads"], **options) for _ in layers)
        self.norms = nn.ModuleDict(
            {side: nn.LayerNorm(width) if pre else nn.Identity() for side in ("encoder", "decoder")}
        )
        # Graftline drops embeddings and block outputs only, so PyTorch is spared its other dropouts.
        self.dropout = nn.Dropout(dropout)
        for layer in [*self.encoder, *self.decoder]:
            layer.dropout1 = layer.dropout2 = layer.dropout3 = self.dropout

    def state_from(self, weights):
        state = {"embedding.weight": weights["embedding"]}
        blocks = {"encoder": ["self", "feed"], "decoder": ["self", "cross", "feed"]}
        for part in ("weight", "bias"):
            for side, names in blocks.items():
                if self.shape["norm"] == "pre":
                    state[f"norms.{side}.{part}"] = weights[f"{side}.norm.{part}"]
                for layer in range(self.shape["layers"]):
                    for number, block in enumerate(names, 1):
                        at = f"{side}.{layer}"
                        own = {
                            name.split(".")[3]: value.t()
                            for name, value in weights.items()
                            if name.startswith(f"{at}.{block}.") and name.endswith(part)
                        }
                        state[f"{at}.norm{number}.{part}"] = own["norm"]
                        if block == "feed":
                            state[f"{at}.linear1.{part}"], state[f"{at}.linear2.{part}"] = own["in"], own["out"]
                        else:
                            attention = f"{at}.{'self_attn' if block == 'self' else 'multihead_attn'}"
                            state[f"{attention}.in_proj_{part}"] = torch.cat([own["query"], own["key"], own["value"]])
                            state[f"{attention}.out_proj.{part}"] = own["out"]
        return state

    def embed(self, ids):
        width = self.shape["width"]
        angles = torch.arange(ids.shape[1])[:, None] * 10000 ** (-torch.arange(0, width, 2) / width)
        return self.dropout(self.embedding(ids) * math.sqrt(width) + torch.cat([angles.sin(), angles.cos()], 1))

    def forward(self, source, previous):
        padding = source == PAD
        memory = self.embed(source)
        for layer in self.encoder:
            memory = layer(memory, src_key_padding_mask=padding)
        memory = self.norms["encoder"](memory)
        future = nn.Transformer.generate_square_subsequent_mask(previous.shape[1])
        states = self.embed(previous)
        for layer in self.decoder:
            states = layer(states, memory, tgt_mask=future, tgt_is_causal=True, memory_key_padding_mask=padding)
        return functional.linear(self.norms["decoder"](states), self.embedding.weight)


class Rnn(nn.Module):
    def __init__(self, shape, dropout):
        super().__init__()
        size, embedding, width = shape["vocabulary"], shape["embedding"], shape["width"]
        self.source_words, self.target_words = nn.Embedding(size, embedding), nn.Embedding(size, embedding)
        self.encoder = nn.LSTM(embedding, width // 2, bidirectional=True, batch_first=True)
        self.decoder = nn.LSTMCell(embedding + width, width)
        self.key = nn.Linear(width, width, bias=False)
        self.combine = nn.Linear(2 * width, width, bias=False)
        self.output = nn.Linear(width, size)
        self.dropout = nn.Dropout(dropout)

    def state_from(self, weights):
        state = {
            "source_words.weight": weights["encoder.embedding"],
            "target_words.weight": weights["decoder.embedding"],
            "key.weight": weights["attention.key"].t(),
            "combine.weight": torch.cat([weights["attention.context"], weights["attention.state"]]).t(),
            "output.weight": weights["output.weight"],
            "output.bias": weights["output.bias"],
        }
        for ours, theirs in [
            ("encoder.forward", "encoder.{}_l0"),
            ("encoder.backward", "encoder.{}_l0_reverse"),
            ("decoder", "decoder.{}"),
        ]:
            inputs = [weights[f"{ours}.input.weight"], *([weights["decoder.feed"]] if ours == "decoder" else [])]
            state[theirs.format("weight_ih")] = torch.cat(inputs).t()
            state[theirs.format("weight_hh")] = weights[f"{ours}.state"].t()
            state[theirs.format("bias_ih")] = weights[f"{ours}.input.bias"]
            state[theirs.format("bias_hh")] = torch.zeros_like(weights[f"{ours}.input.bias"])
        return state

    def encode(self, source):
        padding, words = source == PAD, self.source_words(source)
        if padding.any():
            packed = nn.utils.rnn.pack_padded_sequence(words, (~padding).sum(1), batch_first=True, enforce_sorted=False)
            values, last = self.encoder(packed)
            values = nn.utils.rnn.pad_packed_sequence(values, batch_first=True)[0]
        else:
            values, last = self.encoder(words)
        hidden, cell = (torch.cat([*halves], 1) for halves in last)
        return (padding, self.key(values), values), (hidden, cell, torch.zeros_like(hidden))

    def advance(self, memory, state, words):
        (padding, keys, values), (hidden, cell, fed) = memory, state
        hidden, cell = self.decoder(torch.cat([words, fed], 1), (hidden, cell))
        scores = torch.bmm(keys, hidden[:, :, None])[:, :, 0].masked_fill(padding, -math.inf)
        context = torch.bmm(scores.softmax(1)[:, None], values)[:, 0]
        return hidden, cell, self.dropout(self.combine(torch.cat([context, hidden], 1)).tanh())

    def forward(self, source, previous):
        memory, state = self.encode(source)
        outputs = []
        for words in self.target_words(previous).unbind(1):
            state = self.advance(memory, state, words)
            outputs.append(state[2])
        return self.output(torch.stack(outputs, 1))


def network(shape, dropout):
    return {"transformer": Transformer, "rnn": Rnn}[shape["name"]](shape, dropout)


def smoothed_loss(logits, reference):
    return functional.cross_entropy(logits.flatten(0, 1), reference.flatten(), ignore_index=PAD, label_smoothing=0.1)
