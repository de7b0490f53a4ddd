"""Writes test/fixtures/torch: one state dict in each format of torch.save."""

from collections import OrderedDict
from pathlib import Path

import torch

base = torch.arange(12.0).reshape(3, 4) / 4
state = OrderedDict(
    base=base,
    transposed=base.t(),
    sliced=base[1:, 1::2],
    parameter=torch.nn.Parameter(base[2]),
    half=torch.tensor([-1.5, 65504, 2**-24], dtype=torch.float16),
    brain=torch.tensor([-1.5, 2.0**100], dtype=torch.bfloat16),
    ids=torch.arange(3),
    scalar=torch.tensor(3.5, dtype=torch.float64),
)
folder = Path(__file__).parent.parent / "fixtures" / "torch"
torch.save(state, folder / "zip.bin")
torch.save(state, folder / "legacy.bin", _use_new_zipfile_serialization=False)
torch.save(state, folder / "protocol-4.bin", pickle_protocol=4)
torch.save(torch.nn.ReLU(), folder / "module.bin")
