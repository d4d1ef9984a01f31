"""Reads and changes a model's hidden state at the position from which it answers."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any

import torch

from hitrate.domain.tunings import Adjustment


class Tap:
    """Serves one run over some prompts, each of which has a direction to add, or `None`.

    Only a prompt's last position is changed, so the cached preamble stays right for judges that share the model.
    """

    def __init__(self, blocks: Any, layers: Sequence[int], directions: Sequence[Adjustment | None]) -> None:
        self._blocks = blocks
        self._waiting = list(directions)
        self._layers = {*layers, *(direction.layer for direction in directions if direction)}
        self._read: dict[int, list[torch.Tensor]] = {layer: [] for layer in layers}

    @contextmanager
    def at(self, places: Sequence[int]) -> Iterator[None]:
        """Act on one pass, in which the next prompts end at `places`."""
        directions, self._waiting = self._waiting[: len(places)], self._waiting[len(places) :]
        with ExitStack() as hooks:
            for layer in self._layers:
                hook = partial(self._visit, layer, list(places), directions)
                hooks.enter_context(self._blocks[layer].register_forward_hook(hook))
            yield

    def means(self) -> dict[int, list[float]]:
        """Return each read layer's output, averaged over the prompts."""
        return {layer: torch.cat(rows).mean(0).tolist() for layer, rows in self._read.items()}

    def _visit(self, layer: int, places: list[int], directions: list[Adjustment | None], *call: Any) -> None:
        output = call[-1]
        hidden = (output[0] if isinstance(output, tuple) else output)[0]
        if layer in self._read:
            self._read[layer].append(hidden[places].float())
        for place, direction in zip(places, directions, strict=True):
            if direction and direction.layer == layer:
                hidden[place] += hidden.new_tensor(direction.vector)
