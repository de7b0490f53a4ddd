"""Logistic regression over words. It stands for any outside toolkit, and knows nothing of Graftline."""

import json
import math
import random
import sys


def read(path):
    with open(path, encoding="utf-8") as lines:
        rows = [line.rstrip("\n").split("\t") for line in lines]
    return [(label == "good", text.split()) for label, text in rows]


def probability(weights, words):
    score = sum(weights.get(word, 0.0) for word in words)
    return min(max(0.5 + 0.5 * math.tanh(score / 2), 1e-9), 1 - 1e-9)


def train(data, rate, seed):
    examples, weights, order = read(data), {}, random.Random(int(seed))
    for _ in range(5):
        order.shuffle(examples)
        for is_good, words in examples:
            error = is_good - probability(weights, words)
            for word in words:
                weights[word] = weights.get(word, 0.0) + float(rate) * error
    return weights


def score(data, model):
    with open(model, encoding="utf-8") as file:
        weights = json.load(file)
    right = [
        probability(weights, words) if is_good else 1 - probability(weights, words) for is_good, words in read(data)
    ]
    return {
        "loss": -sum(map(math.log, right)) / len(right),
        "accuracy": 100 * sum(p > 0.5 for p in right) / len(right),
    }


json.dump({"train": train, "score": score}[sys.argv[1]](*sys.argv[2:]), sys.stdout, sort_keys=True)
