"""Unit vectors as whole numbers, the form in which they are stored and summed.

Sums of their products are exact in float64. So taking an example out of a sum leaves no trace of it, and replicas
that add examples in different orders get the same sum.
"""

from base64 import b64decode, b64encode

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Rounded = NDArray[np.int16]
UNIT = 32_767


def rounded(vector: Floats) -> Rounded:
    whole: Rounded = np.rint(vector * UNIT).astype(np.int16)
    return whole


def as_floats(vectors: Rounded) -> Floats:
    return np.multiply(vectors, np.float32(1 / UNIT), dtype=np.float32)


def encode(vector: Rounded) -> str:
    """Write a vector as text, which both databases and an export can hold."""
    return b64encode(vector.astype("<i2").tobytes()).decode()


def decode(text: str) -> Rounded:
    return np.frombuffer(b64decode(text), "<i2")
