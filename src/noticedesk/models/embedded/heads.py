"""A linear classifier over a vector and a set of word features."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from noticedesk.models.embedded.encoder import Vector

_STEPS = 120
_STEP_SIZE = 0.05
_BIAS = ""


class Features(NamedTuple):
    vector: Vector
    grams: frozenset[str]


@dataclass(frozen=True, eq=False)
class Head:
    classes: tuple[str, ...]
    rows: dict[str, int]  # Each word feature's row of `gram_weights`.
    vector_weights: Vector
    gram_weights: Vector

    def shares(self, features: Features) -> Vector:
        """How likely each class is, in the order of `classes`."""
        known = _rows_of(features, self.rows)
        return _softmax(features.vector @ self.vector_weights + self.gram_weights[known].sum(axis=0))

    def by_class(self, shares: Vector) -> dict[str, float]:
        return dict(zip(self.classes, shares.tolist(), strict=True))


def _rows_of(features: Features, rows: dict[str, int]) -> list[int]:
    return sorted(map(rows.__getitem__, rows.keys() & (features.grams | {_BIAS})))


def _softmax(scores: Vector) -> Vector:
    raised: Vector = np.exp(scores - scores.max(axis=-1, keepdims=True))
    raised /= raised.sum(axis=-1, keepdims=True)
    return raised


def fit(examples: Sequence[tuple[Features, str]], *, scale: float, decay: float) -> Head:
    """Softmax regression by full-batch Adam from zero, so the same examples always give the same head.

    `scale` weighs the vector against the word features, and `decay` keeps the weights small.
    """
    classes = tuple(sorted({name for _, name in examples}))
    grams = sorted({gram for features, _ in examples for gram in features.grams} | {_BIAS})
    rows = {gram: at for at, gram in enumerate(grams)}
    vectors = np.float32(scale) * np.array([features.vector for features, _ in examples])
    truth = np.eye(len(classes), dtype=np.float32)[[classes.index(name) for _, name in examples]]
    # The word features as a sparse matrix: every example's rows end to end, and whose each one is.
    known = [_rows_of(features, rows) for features, _ in examples]
    lengths = [len(found) for found in known]
    flat, starts, owners = np.concatenate(known), np.cumsum([0, *lengths[:-1]]), np.repeat(range(len(known)), lengths)

    weights = np.zeros((len(rows) + vectors.shape[1], len(classes)), dtype=np.float32)
    gram_weights, vector_weights = weights[: len(rows)], weights[len(rows) :]
    mean, square = np.zeros_like(weights), np.zeros_like(weights)
    for step in range(1, _STEPS + 1):
        scores = vectors @ vector_weights + np.add.reduceat(gram_weights[flat], starts)
        error = (_softmax(scores) - truth) / len(examples)
        by_gram = np.stack([np.bincount(flat, column[owners], len(rows)) for column in error.T], axis=1)
        gradient = np.vstack([by_gram, vectors.T @ error]) + decay * weights
        mean += 0.1 * (gradient - mean)
        square += 0.01 * (gradient**2 - square)
        weights -= _STEP_SIZE * (mean / (1 - 0.9**step)) / (np.sqrt(square / (1 - 0.99**step)) + 1e-8)
    return Head(classes, rows, vector_weights * np.float32(scale), gram_weights)
