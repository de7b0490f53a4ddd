"""Reads a task as JSON, and prints what the transformers library makes of it: ids, logits and training losses."""

import json
import sys

import torch
from transformers import AutoTokenizer, BertConfig, BertForPreTraining, BertForSequenceClassification

LABELS = ["Negative", "Neutral", "Positive"]


def tokenizer_of(model):
    return AutoTokenizer.from_pretrained(model["name"], revision=model["revision"], split_special_tokens=True)


@torch.no_grad()
def pretrained(model):
    """No pretrained BERT has labels, so it gets a random head for them, which is printed too."""
    tokenizer = tokenizer_of(model)
    batch = tokenizer(model["sentences"], padding=True, return_tensors="pt")
    filler = BertForPreTraining.from_pretrained(model["name"], revision=model["revision"])
    with torch.device("meta"):
        classifier = BertForSequenceClassification(filler.config)
    classifier.bert, classifier.classifier = filler.bert, torch.nn.Linear(filler.config.hidden_size, len(LABELS))
    return {
        "ids": tokenizer(model["texts"], truncation=True, max_length=512)["input_ids"],
        "fills": filler(**batch).prediction_logits[:, 2].flatten().tolist(),
        "head": {name: value.flatten().tolist() for name, value in classifier.classifier.state_dict().items()},
        "logits": classifier.eval()(**batch).logits.flatten().tolist(),
    }


def small(task):
    """Saves a small classifier in a folder, and then trains it with every sentence in each step."""
    tokenizer = tokenizer_of(task)
    sizes = {"hidden_size": 12, "num_attention_heads": 3, "num_hidden_layers": 2, "intermediate_size": 20}
    dropouts = {"hidden_dropout_prob": 0.0, "attention_probs_dropout_prob": 0.0}
    config = BertConfig(**sizes, **dropouts, initializer_range=0.5, id2label=dict(enumerate(LABELS)))
    model = BertForSequenceClassification(config)
    model.save_pretrained(task["folder"])
    tokenizer.save_pretrained(task["folder"])
    batch = tokenizer(task["sentences"], padding=True, return_tensors="pt")
    labels = torch.tensor([LABELS.index(label) for label in task["labels"]])
    optimizer = torch.optim.Adam(model.parameters(), task["rate"])
    losses = []
    for _ in range(task["steps"]):
        loss = model(**batch, labels=labels).loss
        optimizer.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1)
        optimizer.step()
        losses.append(loss.item())
    return {"losses": losses, "probabilities": model(**batch).logits.softmax(1).flatten().tolist()}


torch.manual_seed(1)
tasks = json.load(sys.stdin)
json.dump({"models": [pretrained(model) for model in tasks["models"]], "small": small(tasks["small"])}, sys.stdout)
