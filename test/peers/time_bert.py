"""Times the transformers library on the work of test/bench/classifier.ts, in float32 and in bfloat16."""

import json
import sys
import time

import torch
from transformers import AutoTokenizer, BertForSequenceClassification

task = json.load(sys.stdin)
torch.set_num_threads(1)
source = {"pretrained_model_name_or_path": task["name"], "revision": task["revision"]}
tokenizer = AutoTokenizer.from_pretrained(**source, tokenizer_type="bert")
# So that batches are of like length, as ours are.
sentences = sorted(task["sentences"], key=lambda line: len(tokenizer.tokenize(line)))


def encoded(lines):
    return tokenizer(lines, padding=True, return_tensors="pt")


def sorted_batches():
    return [encoded(sentences[at : at + 32]) for at in range(0, len(sentences), 32)]


def seconds_of_second(work):
    work()
    start = time.process_time()
    work()
    return time.process_time() - start


def speeds(low):
    # Graftline does not drop attention's probabilities, so PyTorch is spared that too.
    model = BertForSequenceClassification.from_pretrained(**source, attention_probs_dropout_prob=0.0).train()
    optimizer = torch.optim.Adam(model.parameters(), 5e-5, fused=True)
    batches = sorted_batches()

    def epoch():
        for batch in batches:
            with torch.autocast("cpu", enabled=low):
                loss = model(**batch, labels=torch.arange(len(batch["input_ids"])) % 2).loss
            optimizer.zero_grad()
            loss.backward()
            torch.nn.utils.clip_grad_norm_(model.parameters(), 1)
            optimizer.step()

    training = seconds_of_second(epoch)
    model.eval().to(torch.bfloat16 if low else torch.float32)
    with torch.inference_mode():
        predicting = seconds_of_second(lambda: [model(**batch).logits.softmax(1) for batch in sorted_batches()])
        calling = seconds_of_second(lambda: [model(**encoded(call)).logits.softmax(1) for call in task["calls"]])
    return [len(sentences) / training, len(sentences) / predicting, len(task["calls"]) / calling]


json.dump({"float32": speeds(False), "bfloat16": speeds(True)}, sys.stdout)
