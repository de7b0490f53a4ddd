"""Given FOLDER SOURCE TARGET LINES, writes a model of opus-mt-de-en's size with random weights, and lines for it.

The lines are of one length, and random weights never end a sentence, so every search takes the same number of steps.
"""

import sys
from pathlib import Path

import torch
from marian import make_config, make_tokenizer
from transformers import MarianMTModel

VOCABULARY = 58101
SOURCE_TOKENS = 12


def lines_of(path):
    return Path(path).read_text().split("\n")[:-1]


def fill_up(pieces):
    return ["</s>", "<unk>", *pieces, *(f"▁filler{i}" for i in range(VOCABULARY - 3 - len(pieces))), "<pad>"]


def make(folder, source, target, lines):
    sides = {"source": lines_of(source), "target": lines_of(target)}
    tokenizer = make_tokenizer(Path(folder), sides, fill_up, size=5000)
    torch.manual_seed(1)
    model = MarianMTModel(make_config(tokenizer, "swish", 6, 6, width=512, heads=8, inner=2048))
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    fitting = {line for line in sides["source"] if len(tokenizer(line).input_ids) == SOURCE_TOKENS}
    Path(lines).write_text("".join(f"{line}\n" for line in sorted(fitting)[:32]))


make(*sys.argv[1:])
