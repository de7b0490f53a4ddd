"""`convert MODEL OUT` gives CTranslate2 a Graftline Transformer. `translate OUT BEAM PIECES RESULT` runs it."""

import json
import os
import sys
from pathlib import Path

import ctranslate2
import numpy
from safetensors.numpy import load_file


def convert(folder, out):
    shape = json.loads(Path(folder, "config.json").read_text())["architecture"]
    weights = load_file(Path(folder, "model.safetensors"))
    spec = ctranslate2.specs.TransformerSpec.from_config(shape["layers"], shape["heads"], pre_norm=True)

    def norm(layer, name):
        layer.gamma, layer.beta = weights[f"{name}.norm.weight"], weights[f"{name}.norm.bias"]

    def block(owner, name, *joined):
        norm(owner.layer_norm, name)
        for layer, parts in joined:
            layer.weight = numpy.concatenate([weights[f"{name}.{part}.weight"].T for part in parts.split()])
            layer.bias = numpy.concatenate([weights[f"{name}.{part}.bias"] for part in parts.split()])

    for side, stack in [("encoder", spec.encoder), ("decoder", spec.decoder)]:
        norm(stack.layer_norm, side)
        for number, layer in enumerate(stack.layer):
            at = f"{side}.{number}"
            block(
                layer.self_attention,
                f"{at}.self",
                *zip(layer.self_attention.linear, ["query key value", "out"], strict=True),
            )
            block(layer.ffn, f"{at}.feed", (layer.ffn.linear_0, "in"), (layer.ffn.linear_1, "out"))
            if side == "decoder":
                block(
                    layer.attention,
                    f"{at}.cross",
                    *zip(layer.attention.linear, ["query", "key value", "out"], strict=True),
                )
    for layer in (spec.encoder.embeddings[0], spec.decoder.embeddings, spec.decoder.projection):
        layer.weight = weights["embedding"]
    pieces = json.loads(Path(folder, "vocabulary.json").read_text())
    spec.register_source_vocabulary(pieces)
    spec.register_target_vocabulary(pieces)
    spec.config.add_source_eos = True
    spec.validate()
    spec.optimize()
    Path(out).mkdir()
    spec.save(out)


def translate(model, beam, pieces, result):
    translator = ctranslate2.Translator(model, intra_threads=1, inter_threads=len(os.sched_getaffinity(0)))
    translator.translate_file(pieces, result, beam_size=int(beam), max_batch_size=64, max_decoding_length=150)


{"convert": convert, "translate": translate}[sys.argv[1]](*sys.argv[2:])
