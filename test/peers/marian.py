"""Has the transformers library write small Marian models, and reports what it makes of them.

Reads a JSON task from standard input and writes JSON to standard output.
"""

import io
import json
import random
import sys
from pathlib import Path

import sentencepiece
import torch
from transformers import MarianConfig, MarianMTModel, MarianTokenizer

TAGS = [">>eng<<", ">>fra<<"]


def make_tokenizer(folder, task, arrange, size=200):
    """`arrange` places the special pieces among the others, which are in an order that neither .spm file has."""
    folder.mkdir()
    pieces = set(TAGS)
    for side in ("source", "target"):
        model = io.BytesIO()
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=iter(task[side]),
            model_writer=model,
            vocab_size=size,
            hard_vocab_limit=False,
            num_threads=1,
            minloglevel=2,
        )
        (folder / f"{side}.spm").write_bytes(model.getvalue())
        processor = sentencepiece.SentencePieceProcessor(model_proto=model.getvalue())
        pieces.update(processor.id_to_piece(i) for i in range(3, len(processor)))
    shuffled = random.Random(1).sample(sorted(pieces), len(pieces))
    (folder / "vocab.json").write_text(json.dumps({piece: i for i, piece in enumerate(arrange(shuffled))}))
    paths = (str(folder / name) for name in ("source.spm", "target.spm", "vocab.json"))
    return MarianTokenizer(*paths, source_lang="de", target_lang="en")


def make_config(tokenizer, activation, encoder_layers, decoder_layers, width=32, heads=4, inner=48):
    return MarianConfig(
        vocab_size=len(tokenizer),
        d_model=width,
        encoder_layers=encoder_layers,
        decoder_layers=decoder_layers,
        encoder_attention_heads=heads,
        decoder_attention_heads=heads,
        encoder_ffn_dim=inner,
        decoder_ffn_dim=inner,
        activation_function=activation,
        scale_embedding=True,
        max_position_embeddings=512,
        dropout=0.0,
        init_std=0.1,
        pad_token_id=tokenizer.pad_token_id,
        decoder_start_token_id=tokenizer.pad_token_id,
        eos_token_id=tokenizer.eos_token_id,
        forced_eos_token_id=None,
    )


def make_model(*shape):
    model = MarianMTModel(make_config(*shape))
    model.final_logits_bias.normal_(std=0.5)
    return model


def train(model, tokenizer, task):
    """Far enough for sentences, and not so far that a beam has nothing to choose from."""
    optimizer = torch.optim.Adam(model.parameters(), lr=0.006)
    pairs = list(zip(task["source"], task["target"], strict=True))
    chooser = random.Random(1)
    for _ in range(task["steps"]):
        sources, targets = zip(*chooser.sample(pairs, 24), strict=True)
        batch = tokenizer(list(sources), text_target=list(targets), padding=True, return_tensors="pt")
        batch["labels"][batch["labels"] == tokenizer.pad_token_id] = -100
        optimizer.zero_grad()
        model(**batch).loss.backward()
        optimizer.step()
        model.model.shared.weight.data[tokenizer.pad_token_id] = 0


def save(folder, model, tokenizer, form, dtype):
    converted = MarianMTModel(model.config)
    converted.load_state_dict(model.state_dict())
    converted.to(dtype).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    if form != "safetensors":
        # As its older versions did: every tensor, with the tied ones and the positions. Those stay in float32, since
        # transformers would use them as they are rounded, while we compute them.
        positions = {name: value for name, value in model.state_dict().items() if "embed_positions" in name}
        state = converted.state_dict()
        state.update(positions)
        (folder / "model.safetensors").unlink()
        torch.save(state, folder / "pytorch_model.bin", _use_new_zipfile_serialization=form == "zip")


def describe(folder, task, beams):
    model = MarianMTModel.from_pretrained(folder, dtype=torch.float32).eval()
    tokenizer = MarianTokenizer.from_pretrained(folder)
    sources, targets = zip(*task["scored"], strict=True)
    batch = tokenizer(list(sources), text_target=list(targets), padding=True, return_tensors="pt")
    lengths = (batch["labels"] != tokenizer.pad_token_id).sum(1)
    test = tokenizer(task["test"], padding=True, return_tensors="pt")
    # The rules of our search: no <unk>, and no empty output.
    rules = {
        "bad_words_ids": [[tokenizer.pad_token_id], [tokenizer.unk_token_id]],
        "min_new_tokens": 1,
        "renormalize_logits": True,
        "max_new_tokens": 100,
    }
    return {
        "ids": tokenizer(task["tokenized"], text_target=task["tokenized"]).data,
        "logits": [rows[:length].tolist() for rows, length in zip(model(**batch).logits, lengths, strict=True)],
        "translations": {
            beam: tokenizer.batch_decode(model.generate(**test, num_beams=beam, **rules), skip_special_tokens=True)
            for beam in beams
        },
    }


def main(task):
    torch.set_num_threads(1)
    torch.manual_seed(1)
    root = Path(task["folder"])

    tokenizer = make_tokenizer(root / "base", task, lambda pieces: ["</s>", "<unk>", *pieces, "<pad>"])
    model = make_model(tokenizer, "swish", 2, 2)
    train(model, tokenizer, task)
    forms = {
        "trained": ("safetensors", torch.float32),
        "float16": ("safetensors", torch.float16),
        "bfloat16": ("safetensors", torch.bfloat16),
        "zip": ("zip", torch.float16),
        "legacy": ("legacy", torch.float32),
    }
    for name, (form, dtype) in forms.items():
        save(root / name, model, tokenizer, form, dtype)

    # The larger OPUS-MT models have their special pieces among the others. Here no row is zero, either.
    tokenizer = make_tokenizer(
        root / "big", task, lambda pieces: [*pieces[:50], "</s>", "<s>", *pieces[50:], "<unk>", "<pad>"]
    )
    shapes = {"relu": (3, 1), "gelu": (1, 2)}
    for activation, depths in shapes.items():
        model = make_model(tokenizer, activation, *depths)
        for weight in model.parameters():
            if weight.requires_grad:
                weight.data += 0.2 * torch.randn_like(weight)
        save(root / activation, model, tokenizer, "safetensors", torch.float32)

    with torch.no_grad():
        names = [name for name in [*forms, *shapes] if name != "legacy"]
        results = {name: describe(root / name, task, [1, 4] if name == "trained" else []) for name in names}
    # PyTorch no longer reads that format without running its pickle. It holds the very weights of "trained".
    return {**results, "legacy": results["trained"]}


if __name__ == "__main__":
    json.dump(main(json.load(sys.stdin)), sys.stdout)
