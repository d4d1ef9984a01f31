"""A stand-in for a model's inside, in which a gain is planted or is not."""

import re
from types import SimpleNamespace

import numpy as np

from hitrate.judges.chat import Completion, ReplyToken
from hitrate.tuning.stats.experiment import Observation

LAYERS, TELLING_LAYER, WIDTH = (3, 5, 7), 5, 12


def observe(rng, key, hit, signal):
    """The score says a little about a hit, and the first unit of one layer says `signal` standard deviations more."""
    activations = {layer: rng.normal(size=WIDTH) for layer in LAYERS}
    activations[TELLING_LAYER][0] += signal * (hit - 0.5)
    top = 0.5 + 0.5 / (1 + np.exp(-rng.normal(0.4 * hit)))
    return Observation(key, [top, 1 - top], activations, 0 if hit else 1, 1.0)


def sample(seed, count, signal):
    rng = np.random.default_rng(seed)
    return [observe(rng, key, rng.random() < 0.65, signal) for key in range(count)]


def unmoved(observation, directions):
    return [observation.probabilities for _ in directions]


class PlantedEngine:
    """Stands in for a loaded model. It picks `keep` unless the question's number is a multiple of three."""

    def __init__(self):
        self.signal, self.weights, self.loads, self.on_read = 4, "weights", 0, lambda: None

    def load(self):
        self.loads += 1
        return self

    def blocks(self):
        return range(11)

    def tap(self, layers, _directions):
        return SimpleNamespace(layers=layers, means=dict)

    def read_letters(self, asks, _count, tap=None):
        self.on_read()
        number = int(found[0]) if (found := re.search(r"\d+", asks[0].user)) else 0
        seen = observe(np.random.default_rng(number), number, number % 3 > 0, self.signal)
        if tap:
            tap.means = lambda: {layer: seen.activations[layer].tolist() for layer in tap.layers}
        keep_first = seen.probabilities if seen.hit else seen.probabilities[::-1]
        shown = [keep_first if "A. keep" in ask.user else keep_first[::-1] for ask in asks]
        tops = [tuple(zip("AB", shares, strict=True)) for shares in shown]
        letters = [max(top, key=lambda entry: entry[1])[0] for top in tops]
        return [
            Completion(letter, self.weights, 0.0, tokens=(ReplyToken(letter, top),))
            for letter, top in zip(letters, tops, strict=True)
        ]
