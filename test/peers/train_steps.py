"""Takes training steps in PyTorch from given weights, and prints each loss and norm, and the first gradients."""

import json
import sys

import torch
from networks import network, smoothed_loss

task = json.load(sys.stdin)


def tensors(values):
    return {name: torch.tensor(value["data"]).reshape(value["shape"]) for name, value in values.items()}


weights = {name: value.float().requires_grad_() for name, value in tensors(task["weights"]).items()}
model = network(task["architecture"], dropout=0.0)
optimizer = torch.optim.Adam(weights.values(), lr=task["rate"], betas=(0.9, 0.98))
result = {"losses": [], "norms": []}
for batch in map(tensors, task["batches"]):
    optimizer.zero_grad()
    logits = torch.func.functional_call(
        model, model.state_from(weights), (batch["source"], batch["previous"]), strict=True
    )
    loss = smoothed_loss(logits, batch["reference"])
    loss.backward()
    result.setdefault("gradients", {name: value.grad.flatten().tolist() for name, value in weights.items()})
    result["losses"].append(loss.item())
    result["norms"].append(torch.nn.utils.clip_grad_norm_(weights.values(), task["clip"]).item())
    optimizer.step()
json.dump(result, sys.stdout)
