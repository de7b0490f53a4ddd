"""Times steps in PyTorch. Reads a task as a line of JSON, then answers each further line with one round's median."""

import json
import statistics
import sys
import time

import torch
from networks import PAD, START, network, smoothed_loss
from torch.nn import functional

task = json.loads(sys.stdin.readline())
torch.manual_seed(1)
torch.set_num_threads(task["threads"])
model = network(task["architecture"], task["dropout"])
for weight in model.parameters():
    torch.nn.init.uniform_(weight, -0.1, 0.1)
optimizer = torch.optim.Adam(model.parameters(), lr=1e-5, betas=(0.9, 0.98), fused=True)
source, reference = torch.randint(4, task["architecture"]["vocabulary"], (2, task["sentences"], task["length"]))


def shifted(ids):
    return functional.pad(ids[:, :-1], (1, 0), value=START)


def supervised():
    return smoothed_loss(model(source, shifted(reference)), reference)


def reinforced():
    """Samples with no graph, then scores the sample at once: in PyTorch too, that is the quicker way."""
    with torch.no_grad():
        model.eval()
        memory, state = model.encode(source)
        tokens = [torch.full((len(source),), START)]
        for _ in range(task["length"]):
            state = model.advance(memory, state, model.target_words(tokens[-1]))
            tokens.append(torch.multinomial(model.output(state[2]).float().softmax(1), 1)[:, 0])
        model.train()
    sample = torch.stack(tokens[1:], 1)
    logits = model(source, shifted(sample))
    return 0.5 * functional.cross_entropy(logits.flatten(0, 1), sample.flatten(), ignore_index=PAD, reduction="sum")


def step():
    began = time.perf_counter()
    optimizer.zero_grad()
    with torch.autocast("cpu", torch.bfloat16, enabled=task["bfloat16"]):
        loss = reinforced() if task["reinforce"] else supervised()
    loss.backward()
    torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
    optimizer.step()
    return time.perf_counter() - began


for line in sys.stdin:
    print(statistics.median(step() for _ in range(int(line))), flush=True)
