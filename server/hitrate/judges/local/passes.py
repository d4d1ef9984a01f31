"""Runs the prompts of one decision through a model without computing any token twice.

The prompts share a preamble with every other decision, and the task with each other. The preamble's keys
and values are kept. The rest is laid end to end as one sequence, under a mask that lets each prompt's
ending see the shared part and itself only. Unlike a batch, that needs no padding and no copies of the cache.
"""

import copy
import inspect
from collections.abc import Sequence
from contextlib import nullcontext
from typing import Any

import torch
from transformers import DynamicCache

from hitrate.judges.local.taps import Tap

# Attention over a packed sequence costs the square of its length, so long endings go one at a time.
_MOST_PACKED_TOKENS = 1_024


def shared_length(prompts: Sequence[Sequence[int]]) -> int:
    """How many leading tokens all of `prompts` have in common, leaving each at least one of its own."""
    for place, tokens in enumerate(zip(*prompts, strict=False)):
        if len(set(tokens)) > 1:
            return place
    return min(map(len, prompts)) - 1


class Passes:
    def __init__(self, model: Any) -> None:
        self._model = model
        self._preamble: list[int] = []
        self._cache = DynamicCache()
        parameters = inspect.signature(model.forward).parameters
        # A sliding window, a recurrent layer or a position bias would not obey our mask and positions.
        config = model.config.get_text_config()
        self.can_share = (
            {"position_ids", "logits_to_keep"} <= set(parameters)
            and set(getattr(config, "layer_types", None) or ["full_attention"]) == {"full_attention"}
            and not getattr(config, "sliding_window", None)
            and not getattr(config, "alibi", False)
            and not getattr(model, "_is_stateful", False)
        )
        self._last_only = {"logits_to_keep": 1} if "logits_to_keep" in parameters else {}

    @torch.inference_mode()
    def separately(self, prompts: Sequence[list[int]], tap: Tap | None = None) -> torch.Tensor:
        """Return the logits of the token after each prompt, from a whole pass over each."""
        logits = []
        for prompt in prompts:
            with tap.at([-1]) if tap else nullcontext():
                logits.append(self._model(self._row(prompt), use_cache=False, **self._last_only).logits[0, -1])
        return torch.stack(logits)

    @torch.inference_mode()
    def together(self, prompts: Sequence[list[int]], preamble: int, tap: Tap | None = None) -> torch.Tensor:
        """Return what `separately` does, computing shared tokens once. The first `preamble` tokens stay cached."""
        if not self.can_share:
            return self.separately(prompts, tap)
        shared = shared_length(prompts)
        kept = prompts[0][: min(preamble, shared)]
        # Until this pass has ended, a failure must not leave the cache looking ready.
        ready, self._preamble = self._preamble, []
        if not kept or ready != kept:
            self._cache = DynamicCache()
            if kept:
                self._extend([], [kept], keep=len(kept))
        logits = []
        for group in _groups([prompt[shared:] for prompt in prompts]):
            logits.append(self._extend(prompts[0][self._cache.get_seq_length() : shared], group, shared, tap))
        self._crop(len(kept))
        self._preamble = kept
        return torch.cat(logits)

    def step(self, tokens: list[int], cache: Any) -> tuple[torch.Tensor, Any]:
        """The logits after `tokens`, which follow those in `cache`, and the cache that now holds both."""
        known = len(self._preamble)
        if cache is None and 0 < known < len(tokens) and tokens[:known] == self._preamble:
            tokens, cache = tokens[known:], copy.deepcopy(self._cache)
        elif cache is None:
            cache = DynamicCache(config=self._model.config)
        run = self._model(self._row(tokens), use_cache=True, cache=cache, **self._last_only)
        return run.logits[0, -1], cache

    def _extend(self, stem: list[int], endings: list[list[int]], keep: int, tap: Tap | None = None) -> torch.Tensor:
        """Run `stem` and then each of `endings` after what is cached, and leave `keep` tokens cached."""
        cached = self._cache.get_seq_length()
        fork = cached + len(stem)
        tokens, positions, owners, lasts = list(stem), list(range(cached, fork)), [0] * fork, []
        for owner, ending in enumerate(endings, 1):
            tokens += ending
            positions += range(fork, fork + len(ending))
            owners += [owner] * len(ending)
            lasts.append(len(tokens) - 1)
        with tap.at(lasts) if tap else nullcontext():
            logits: torch.Tensor = self._model(
                self._row(tokens),
                position_ids=self._row(positions),
                attention_mask=self._mask(owners, cached),
                logits_to_keep=self._row(lasts)[0],
                use_cache=True,
                cache=self._cache,
            ).logits[0]
        self._crop(keep)
        return logits

    def _mask(self, owners: list[int], cached: int) -> torch.Tensor:
        owner = self._row(owners)[0]
        place = torch.arange(len(owners), device=owner.device)
        seen = (place <= place[cached:, None]) & ((owner == 0) | (owner == owner[cached:, None]))
        dtype = self._model.dtype
        mask = torch.zeros(seen.shape, dtype=dtype, device=owner.device)
        return mask.masked_fill_(~seen, torch.finfo(dtype).min)[None, None]

    def _crop(self, length: int) -> None:
        if extra := self._cache.get_seq_length() - length:
            self._cache.crop(-extra)

    def _row(self, numbers: list[int]) -> torch.Tensor:
        return torch.tensor([numbers], device=self._model.device)


def _groups(endings: list[list[int]]) -> list[list[list[int]]]:
    size = max(1, _MOST_PACKED_TOKENS // max(map(len, endings)))
    return [endings[start : start + size] for start in range(0, len(endings), size)]
