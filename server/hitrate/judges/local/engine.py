"""A loaded Transformers model: reads the letters' probabilities, and writes text. Not thread-safe."""

import hashlib
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from string import ascii_uppercase as LETTERS
from typing import Any

import torch
from jinja2 import TemplateError
from transformers import AutoModelForCausalLM, AutoTokenizer
from transformers.utils import logging as transformers_logging

from hitrate.domain.errors import JudgeFailed, JudgeUnavailable, TooLarge
from hitrate.domain.tunings import Adjustment
from hitrate.judges import prompts
from hitrate.judges.chat import Ask, Completion, ReplyToken
from hitrate.judges.local import files
from hitrate.judges.local.passes import Passes, shared_length
from hitrate.judges.local.taps import Tap

_UNSTATED_CONTEXT = 2_048
# A long reply takes minutes on a CPU, and holds up every other decision.
_MOST_NEW_TOKENS = 768
_MOST_SENTENCE_TOKENS = 48
_SENTENCE_END = re.compile(r"\w\w[\"')]?[.!?][\"')]?\s*$|\S\s*\n")


class Engine:
    def __init__(self, name: str, folder: Path, device: str | None, dtype: str | None) -> None:
        self._name = name
        self._tokenizer: Any = AutoTokenizer.from_pretrained(folder)
        if not self._tokenizer.chat_template:
            raise JudgeUnavailable(f"{name} has no chat template. Choose an instruction-tuned chat model.")
        self._model = _load_weights(folder, device, dtype)
        config = self._model.config.get_text_config()
        self._context: int = getattr(config, "max_position_embeddings", None) or _UNSTATED_CONTEXT
        # The template is part of the prompt that the model reads.
        template = hashlib.sha256(str(self._tokenizer.chat_template).encode()).hexdigest()
        self._identity = f"{files.digest_weights(folder)} {template}"
        controls = [token for token in self._tokenizer.get_added_vocab() if token.startswith(("<", "["))]
        self._control_token = re.compile("|".join(map(re.escape, controls)) or "(?!)")
        self._spellings = {letter: self._spell(letter) for letter in LETTERS}
        self._letter_ids = [token for tokens in self._spellings.values() for token in tokens]
        self._model.get_output_embeddings().register_forward_hook(_ExactLogits(self._letter_ids))
        self.passes = Passes(self._model)

    def blocks(self) -> torch.nn.ModuleList:
        """Return the model's transformer blocks, which each architecture keeps under a name of its own."""
        depth = self._model.config.get_text_config().num_hidden_layers
        for module in self._model.get_decoder().modules():
            if isinstance(module, torch.nn.ModuleList) and len(module) == depth:
                return module
        raise JudgeUnavailable(f"{self._name} has no list of layers, so it cannot be tuned. Choose another model.")

    def tap(self, layers: Sequence[int], directions: Sequence[Adjustment | None]) -> Tap:
        return Tap(self.blocks(), layers, directions)

    def read_letters(self, asks: Sequence[Ask], count: int, tap: Tap | None = None) -> list[Completion]:
        encoded = [self._encode(ask, "".join(ask.openings), reply_tokens=1) for ask in asks]
        empty = self._encode(replace(asks[0], user="?"), "", reply_tokens=1)
        logits = self.passes.together(encoded, shared_length([empty, encoded[0]]), tap)
        completions: list[Completion] = []
        for prompt, row in zip(encoded, logits.double().softmax(-1), strict=True):
            top = tuple((letter, row[self._spellings[letter]].sum().item()) for letter in LETTERS[:count])
            if not sum(probability for _, probability in top) > 0:
                raise JudgeFailed(f'{self._name} gave the letters no probability. Try dtype = "float32".')
            best = max(top, key=lambda entry: entry[1])[0]
            completions.append(
                Completion(
                    best,
                    self._identity,
                    temperature=0.0,
                    tokens=(ReplyToken(best, top),),
                    # The rotations share one pass.
                    calls=0 if completions else 1,
                    input_tokens=len(prompt),
                    output_tokens=1,
                )
            )
        return completions

    @torch.inference_mode()
    def complete(self, ask: Ask) -> Completion:
        """Write a reply. With `openings`, it is one sentence after each."""
        most = min(ask.max_tokens, _MOST_SENTENCE_TOKENS if ask.openings else _MOST_NEW_TOKENS)
        openings = [self._tokenize(opening) for opening in ask.openings] or [[]]
        prompt = self._encode(ask, "", reply_tokens=sum(len(opening) + most for opening in openings))
        ends = self._model.generation_config.eos_token_id
        stops = {*(ends if isinstance(ends, list) else [ends]), self._tokenizer.eos_token_id}
        reply: list[int] = []
        text, unread, cache, ended = "", list(prompt), None, False
        for opening in openings:
            unread += opening
            written: list[int] = []
            ended = False
            while not ended and len(written) < most:
                logits, cache = self.passes.step(unread, cache)
                token = _sample(logits, ask.temperature)
                unread = [] if token in stops else [token]
                written += unread
                ended = not unread or bool(opening and _SENTENCE_END.search(self._decode(written)))
            reply += opening + written
            text += self._decode(opening + written).rstrip() + ("…" if opening and not ended else "")
        return Completion(
            text,
            self._identity,
            ask.temperature,
            cut_off=not (ended or ask.openings),
            input_tokens=len(prompt),
            output_tokens=len(reply),
        )

    def _encode(self, ask: Ask, opening: str, reply_tokens: int) -> list[int]:
        user = self._control_token.sub(lambda found: prompts.escape(found[0][0]) + found[0][1:], ask.user)
        try:
            text = self._render([("system", ask.system), ("user", user)])
        except TemplateError:  # Some templates have no system turn.
            text = self._render([("user", f"{ask.system}\n\n{user}")])
        tokens = self._tokenize(text + opening)
        if len(tokens) + reply_tokens > self._context:
            raise TooLarge(
                f"The task and options make a prompt of {len(tokens):,} tokens, past the limit of "
                f"{self._context - reply_tokens:,} for {self._name}. "
                "Shorten them, or use a judge with a longer context."
            )
        return tokens

    def _render(self, role_contents: list[tuple[str, str]]) -> str:
        messages = [{"role": role, "content": content} for role, content in role_contents]
        return str(
            self._tokenizer.apply_chat_template(
                messages, tokenize=False, add_generation_prompt=True, enable_thinking=False
            )
        )

    def _tokenize(self, text: str) -> list[int]:
        return list(self._tokenizer.encode(text, add_special_tokens=False, verbose=False))

    def _decode(self, tokens: list[int]) -> str:
        return str(self._tokenizer.decode(tokens, skip_special_tokens=True))

    def _spell(self, letter: str) -> list[int]:
        """The tokens that mean `letter`, with and without a space before it."""
        return sorted({self._tokenize(spelling)[-1] for spelling in (letter, f" {letter}")})


class _ExactLogits:
    """Computes the letters' logits again in 32 bits. In 16 they move in steps of 1/8, and often tie."""

    def __init__(self, tokens: list[int]) -> None:
        self._tokens = tokens

    def __call__(self, head: Any, inputs: tuple[torch.Tensor, ...], logits: torch.Tensor) -> torch.Tensor:
        bias = None if head.bias is None else head.bias[self._tokens].float()
        exact = torch.nn.functional.linear(inputs[0].float(), head.weight[self._tokens].float(), bias)
        logits = logits.float()
        logits[..., self._tokens] = exact
        return logits


def _sample(logits: torch.Tensor, temperature: float) -> int:
    if temperature == 0:
        return int(logits.argmax())
    return int(torch.multinomial((logits / temperature).softmax(-1), 1))


def _load_weights(folder: Path, device: str | None, dtype: str | None) -> Any:
    place = torch.device(device or ("cuda" if torch.cuda.is_available() else "cpu"))
    precision = getattr(torch, dtype or ("bfloat16" if _computes_in_bfloat16(place) else "float32"))
    bars: Any = transformers_logging
    showed_bars = bars.is_progress_bar_enabled()
    bars.disable_progress_bar()
    try:
        model: Any = AutoModelForCausalLM.from_pretrained(folder, dtype=precision, use_safetensors=True)
    finally:
        if showed_bars:
            bars.enable_progress_bar()
    return model.to(place).eval()


def _computes_in_bfloat16(device: torch.device) -> bool:
    """Tell whether the device has native bfloat16. Elsewhere it is emulated, and slower than float32."""
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return device.type == "cpu" and bool(getattr(torch.cpu, "_is_avx512_bf16_supported", bool)())
