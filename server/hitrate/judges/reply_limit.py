"""Finds a limit on a reply that is long enough for the model's thinking, and short enough for its server.

Thinking counts against the limit, and nothing says beforehand whether a model thinks.
The limit starts low because some servers, such as vLLM, refuse one that would not fit their context.
"""

_STEPS = (2_048, 16_384)
_SMALLEST_GAP = 128


class ThinkingBudget:
    def __init__(self, tokens: int) -> None:
        self.tokens = tokens
        self._too_few: int | None = None
        self._too_many: int | None = None

    def grow(self) -> None:
        """Allow more tokens for thinking, since the reply was cut off."""
        self._too_few = self.tokens
        step = next((step for step in _STEPS if step > self.tokens), self.tokens)
        fits = self._too_many is None or step < self._too_many
        self.tokens = step if fits else (self.tokens + (self._too_many or 0)) // 2

    def shrink(self) -> bool:
        """Allow fewer tokens, since the server refused the request as too large. False if fewer cannot help."""
        self._too_many = self.tokens
        if self._too_few is None:
            # With no tokens for thinking, one request shows whether it is the prompt that does not fit.
            self.tokens = 0
            return self._too_many > 0
        self.tokens = (self._too_few + self._too_many) // 2
        return self._too_many - self._too_few > _SMALLEST_GAP
