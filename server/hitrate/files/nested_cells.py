"""Lists and objects that are written in one cell, as JSON or as Python prints them."""

import ast
import json
import re
import warnings
from typing import Any

from hitrate.domain import limits

_ITEM = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+"|[-+.0-9e]++"""
_NUMPY_LIST = re.compile(rf"\[(?:\s*+(?:{_ITEM}))++\s*+\]")


def read_nested(text: str) -> Any:
    """Return the value that a cell holds. Raises `ValueError` with the rest of a sentence."""
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        pass
    try:
        return _python_value(text.strip())
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        raise ValueError('is not JSON, such as ["yes", "no"] or {"team": "web"}') from None


def _python_value(text: str) -> Any:
    """Read a list or dict as Python or NumPy prints it, which is how pandas saves one in CSV."""
    if len(text) > limits.TEXT_BYTES or not text.startswith(("[", "{", "(")):
        raise ValueError(text)
    # NumPy prints no commas, and Python would join neighbouring strings into one.
    if _NUMPY_LIST.fullmatch(text):
        text = f"[{','.join(re.findall(_ITEM, text[1:-1]))}]"
    with warnings.catch_warnings(action="ignore"):
        tree = _WithoutNumpyTypes().visit(ast.parse(text, mode="eval"))
        return json.loads(json.dumps(ast.literal_eval(tree)))


class _WithoutNumpyTypes(ast.NodeTransformer):
    """Replaces `np.float64(0.4)`, which is how NumPy 2 prints a value inside a list or dict, with `0.4`."""

    def visit_Call(self, node: ast.Call) -> ast.AST:
        match node:
            case ast.Call(ast.Attribute(ast.Name("np"), name), [value], []) if name.startswith(("float", "int", "str")):
                return value
        return node
