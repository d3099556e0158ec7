"""A linear classifier over the encoder's vectors and word features.

An example is a bag of sights, and each class scores as its best sight does. So a notice is judged by its one
telling line however many others it has, and a fixture teaches without saying which line that is.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from noticedesk.models.embedded.encoder import WIDTH, Vector
from noticedesk.models.embedded.features import Sight

Embed = Callable[[str], Vector]
Example = tuple[Sequence[Sight], str]

_STEPS = 120
_STEP_SIZE = 0.05
_DECAY = 5e-4
# The encoder's vectors have length 1, and a line has dozens of word features; this evens out their weight.
_VECTOR_SCALE = np.float32(2.5)


@dataclass(frozen=True)
class Head:
    classes: tuple[str, ...]
    rows: dict[str, int]  # Each word feature's row of `weights`, below the encoder's. The empty one is the bias.
    weights: Vector

    def judge(self, bag: Sequence[Sight], embed: Embed) -> dict[str, float]:
        """How likely each class is."""
        scores = [
            _VECTOR_SCALE * embed(sight.text) @ self.weights[:WIDTH]
            + self.weights[_rows_of(sight, self.rows)].sum(axis=0)
            for sight in bag
        ]
        return dict(zip(self.classes, map(float, _softmax(np.max(scores, axis=0))), strict=True))


def _rows_of(sight: Sight, rows: dict[str, int]) -> list[int]:
    return sorted(rows[gram] for gram in sight.grams | {""} if gram in rows)


def _softmax(scores: Vector) -> Vector:
    raised: Vector = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return raised / raised.sum(axis=-1, keepdims=True, dtype=np.float32)


def _starts(groups: Sequence[Sequence[object]]) -> list[int]:
    return [0, *np.cumsum([len(group) for group in groups[:-1]])]


def fit(examples: Sequence[Example], embed: Embed) -> Head:
    """Softmax regression by full-batch Adam from zero, so the same examples always give the same head."""
    classes = tuple(sorted({name for _, name in examples}))
    sights = {sight: at for at, sight in enumerate(dict.fromkeys(sight for bag, _ in examples for sight in bag))}
    grams = sorted({gram for sight in sights for gram in sight.grams} | {""})
    rows = {gram: WIDTH + at for at, gram in enumerate(grams)}

    vectors = _VECTOR_SCALE * np.array([embed(sight.text) for sight in sights])
    features = [_rows_of(sight, rows) for sight in sights]
    feature_rows, feature_starts = np.concatenate(features), _starts(features)
    feature_owners = np.repeat(np.arange(len(sights)), [len(found) for found in features])
    bags = [[sights[sight] for sight in bag] for bag, _ in examples]
    members, bag_starts = np.concatenate(bags), _starts(bags)
    member_bags = np.repeat(np.arange(len(bags)), [len(bag) for bag in bags])
    truth = np.eye(len(classes), dtype=np.float32)[[classes.index(name) for _, name in examples]]

    weights = np.zeros((WIDTH + len(rows), len(classes)), dtype=np.float32)
    mean, square = np.zeros_like(weights), np.zeros_like(weights)
    for step in range(1, _STEPS + 1):
        scores = (vectors @ weights[:WIDTH] + np.add.reduceat(weights[feature_rows], feature_starts))[members]
        best = np.maximum.reduceat(scores, bag_starts)
        is_best = scores == best[member_bags]
        error = (_softmax(best) - truth) / len(bags) / np.add.reduceat(is_best, bag_starts, dtype=np.float32)
        blame = _summed_by(members, error[member_bags] * is_best, len(sights))
        gradient = _summed_by(feature_rows, blame[feature_owners], len(weights)) + _DECAY * weights
        gradient[:WIDTH] += vectors.T @ blame
        mean += 0.1 * (gradient - mean)
        square += 0.01 * (gradient**2 - square)
        weights -= _STEP_SIZE * (mean / (1 - 0.9**step)) / (np.sqrt(square / (1 - 0.99**step)) + 1e-8)
    return Head(classes, rows, weights)


def _summed_by(index: Sequence[int] | np.ndarray, values: Vector, size: int) -> Vector:
    return np.stack([np.bincount(index, column, size) for column in values.T], axis=1).astype(np.float32)
