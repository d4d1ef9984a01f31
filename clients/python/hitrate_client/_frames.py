"""Reading NumPy values and data frames, without importing their libraries."""

import math
from collections.abc import Iterable, Mapping
from typing import Any, Protocol


class Frame(Protocol):
    """A pandas or Polars data frame, or an Arrow table, with a column for each field."""

    @property
    def columns(self) -> Any: ...


_ID_FIELDS = ("ref", "id", "trace", "item")
_FLAG_FIELDS = ("correct", "void", "correction")
_LARGEST_EXACT_FLOAT = 2**53


def rows_of(items: Iterable[Mapping[str, Any]] | Frame) -> list[Mapping[str, Any]]:
    """Return the items, or a frame's rows, without their absent fields."""
    source: Any = items
    if hasattr(source, "to_dicts"):
        rows = source.to_dicts()
    elif hasattr(source, "to_pylist"):
        rows = source.to_pylist()
    elif hasattr(source, "columns"):
        rows = source.to_dict("records")
    else:
        return [present(item) for item in source]
    return [{name: _cell(name, cell) for name, cell in present(row).items() if cell is not None} for row in rows]


def present(fields: Mapping[str, Any]) -> Mapping[str, Any]:
    """Return the fields that are not NaN, NaT or NA, and likewise in `metadata`."""
    return {
        name: present(value) if name == "metadata" and isinstance(value, Mapping) else value
        for name, value in fields.items()
        if not is_absent(value)
    }


def is_absent(value: object) -> bool:
    """Tell whether a value is NaN, NaT or pandas' NA."""
    if isinstance(value, float):
        return math.isnan(value)
    if type(value).__name__ in ("NAType", "NaTType"):
        return True
    return type(value).__module__ == "numpy" and getattr(value, "ndim", None) == 0 and bool(value != value)


def from_array(value: Any) -> Any:
    """Return a NumPy value, a series or an Arrow array as Python's own types, and anything else as it is."""
    kind = getattr(getattr(value, "dtype", None), "kind", None)
    if kind in ("M", "m") and type(value).__module__ == "numpy":
        # In nanoseconds, NumPy would give an integer.
        value = value.astype(f"{kind}8[us]")
    for method in ("tolist", "to_list", "as_py"):
        if hasattr(value, method):
            return getattr(value, method)()
    return value


def _cell(name: str, cell: Any) -> Any:
    """Give a number the type of its field, since frames hold ids and flags as integers, or as floats beside a gap."""
    number = from_array(cell)
    if type(number) is float and number.is_integer() and abs(number) < _LARGEST_EXACT_FLOAT:
        number = int(number)
    if type(number) is not int:
        return cell
    if name in _ID_FIELDS:
        return str(number)
    if name in _FLAG_FIELDS and number in (0, 1):
        return bool(number)
    return number if name == "step" else cell
