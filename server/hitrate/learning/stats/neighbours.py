"""Finding the examples that are nearest to a vector."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hitrate.learning.stats.vectors import Floats, Rounded, as_floats

_COMPARED_IN_FULL = 1_024
_HASHED_AT_ONCE = 8_192


class Labelled(NamedTuple):
    id: str
    vector: Rounded
    answer_key: int
    ruled_out: bool = False


class Neighbours(NamedTuple):
    """Examples, the nearest first."""

    ids: list[str]
    vectors: Floats
    cosines: Floats
    answer_keys: NDArray[np.int64]
    ruled_out: NDArray[np.bool_]


class NeighbourIndex:
    """Holds examples in arrays, from which any one can be removed in constant time.

    A search first ranks them by a hash of one bit a dimension: whether the vector is above the mean there. Bits
    that differ estimate an angle, and a scan of them reads a sixteenth of the bytes. The best are then compared in
    full.
    """

    def __init__(self, dimensions: int) -> None:
        self._ids: list[str] = []
        self._places: dict[str, int] = {}
        self._vectors = np.zeros((0, dimensions), np.int16)
        self._keys = np.zeros(0, np.int64)
        self._ruled_out = np.zeros(0, np.bool_)
        self._hashes = np.zeros((-(-dimensions // 64), 0), np.uint64)
        self._centre = np.zeros(dimensions, np.int16)
        self._centred_at = 0

    def __len__(self) -> int:
        return len(self._ids)

    def add(self, examples: Sequence[Labelled]) -> None:
        start, end = len(self), len(self) + len(examples)
        if end > len(self._keys):
            self._grow(end + end // 2)
        for place, example in enumerate(examples, start):
            self._ids.append(example.id)
            self._places[example.id] = place
            _, self._vectors[place], self._keys[place], self._ruled_out[place] = example
        self._hash_rows(start, end)

    def remove(self, example_id: str) -> Labelled | None:
        """Remove and return an example, and move the last one into its place."""
        if (place := self._places.pop(example_id, None)) is None:
            return None
        found = Labelled(example_id, self._vectors[place].copy(), int(self._keys[place]), bool(self._ruled_out[place]))
        last, moved = len(self) - 1, self._ids.pop()
        if place != last:
            self._ids[place], self._places[moved] = moved, place
        for array in (self._vectors, self._keys, self._ruled_out, self._hashes.T):
            array[place] = array[last]
            array[last] = 0
        return found

    def forget_centre(self) -> None:
        """Drop the mean, to which removed examples contributed. The next search that needs it works it out."""
        self._centre[:], self._centred_at = 0, 0

    def nearest(self, vector: Rounded, count: int) -> Neighbours:
        places = self._shortlist(vector)
        vectors = as_floats(self._vectors[places])
        cosines = vectors @ as_floats(vector)
        best = np.argsort(-cosines, kind="stable")[:count]
        places = places[best]
        ids = [self._ids[place] for place in places.tolist()]
        return Neighbours(ids, vectors[best], cosines[best], self._keys[places], self._ruled_out[places])

    def _shortlist(self, vector: Rounded) -> NDArray[np.intp]:
        size = len(self)
        if size <= _COMPARED_IN_FULL:
            return np.arange(size)
        if size >= 2 * self._centred_at:
            self._centre, self._centred_at = self._vectors[:size].mean(axis=0).astype(np.int16), size
            self._hash_rows(0, size)
        distances = np.zeros(size, np.uint16)
        for words, word in zip(self._hashes, self._hash(vector[None])[:, 0], strict=True):
            distances += np.bitwise_count(words[:size] ^ word)
        return np.argpartition(distances, _COMPARED_IN_FULL)[:_COMPARED_IN_FULL]

    def _hash_rows(self, start: int, end: int) -> None:
        for first in range(start, end, _HASHED_AT_ONCE):
            rows = slice(first, min(first + _HASHED_AT_ONCE, end))
            self._hashes[:, rows] = self._hash(self._vectors[rows])

    def _hash(self, vectors: Rounded) -> NDArray[np.uint64]:
        bits = np.zeros((len(vectors), 64 * len(self._hashes)), np.bool_)
        bits[:, : vectors.shape[1]] = vectors > self._centre
        return np.packbits(bits, axis=1).view(np.uint64).T

    def _grow(self, capacity: int) -> None:
        more = capacity - len(self._keys)
        self._vectors = np.pad(self._vectors, ((0, more), (0, 0)))
        self._keys, self._ruled_out = np.pad(self._keys, (0, more)), np.pad(self._ruled_out, (0, more))
        self._hashes = np.pad(self._hashes, ((0, 0), (0, more)))
