"""Small classifiers, each with one hidden layer over a vector and a set of word features. scripts/fit makes them."""

import json
from dataclasses import dataclass
from importlib.resources import files

import numpy as np

from noticedesk.models.embedded.encoder import Vector

WEIGHTS = files(__package__).joinpath("weights.npz")
PARTS = ("vector_weights", "gram_weights", "hidden_bias", "class_weights", "class_bias")


@dataclass(frozen=True, eq=False)
class Head:
    classes: tuple[str, ...]
    rows: dict[str, int]  # Each word feature's row of `gram_weights`.
    vector_weights: Vector
    gram_weights: Vector
    hidden_bias: Vector
    class_weights: Vector
    class_bias: Vector

    def hidden(self, vector: Vector, grams: frozenset[str]) -> Vector:
        known = sorted(map(self.rows.__getitem__, self.rows.keys() & grams))
        summed: Vector = vector @ self.vector_weights + self.gram_weights.take(known, 0).sum(axis=0) + self.hidden_bias
        return np.maximum(summed, 0)

    def probabilities(self, hidden: Vector) -> Vector:
        """In the order of `classes`."""
        scores = hidden @ self.class_weights + self.class_bias
        raised: Vector = np.exp(scores - scores.max())
        return raised / np.float32(raised.sum())


# Several heads, fitted from different seeds, may share a task. Where they differ, their mean is in doubt.
Heads = dict[str, tuple[Head, ...]]


def load_heads() -> Heads:
    with WEIGHTS.open("rb") as file, np.load(file) as saved:
        heads = {}
        for name, (classes, grams, count) in json.loads(saved["index"].tobytes()).items():
            rows = dict(zip(grams, range(len(grams)), strict=True))
            stacked = [saved[f"{name}.{part}"].astype(np.float32) for part in PARTS]
            heads[name] = tuple(Head(tuple(classes), rows, *(part[at] for part in stacked)) for at in range(count))
        return heads
