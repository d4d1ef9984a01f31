"""Field types that every request shares, and the translation of Pydantic's complaints into ours."""

import json
import math
from datetime import UTC, datetime
from typing import Annotated, Any, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    GetPydanticSchema,
    ValidationError,
)
from pydantic_core import ErrorDetails, core_schema

from hitrate.domain import limits
from hitrate.domain.errors import Invalid


class Request(BaseModel):
    """Input from a user. A field that we don't know is refused, since a misspelt one would misfile a row."""

    model_config = ConfigDict(extra="forbid", frozen=True, use_attribute_docstrings=True)


class Reply(BaseModel):
    """A value that every door renders."""

    model_config = ConfigDict(use_attribute_docstrings=True, json_schema_serialization_defaults_required=True)


def _read_time(value: object) -> datetime:
    try:
        time = value if isinstance(value, datetime) else datetime.fromisoformat(value)  # type: ignore[arg-type]
        return time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)
    except (TypeError, ValueError, OverflowError):
        raise ValueError("must be an ISO 8601 time, such as 2026-03-01T23:30:00Z") from None


def _check_value(value: object, level: int) -> None:
    if isinstance(value, dict | list):
        if level > limits.METADATA_LEVELS:
            raise ValueError(f"is nested past the limit of {limits.METADATA_LEVELS} levels")
        for part in [*value, *value.values()] if isinstance(value, dict) else value:
            _check_value(part, level + 1)
    elif isinstance(value, str) and "\0" in value:
        raise ValueError(_HOLDS_NUL)
    elif isinstance(value, float) and not math.isfinite(value):
        raise ValueError("holds NaN or an infinity, which JSON cannot")


def _check_metadata(metadata: dict[str, Any]) -> dict[str, Any]:
    _check_value(metadata, 1)
    try:
        size = len(compact_json(metadata).encode())
    except UnicodeEncodeError:
        raise ValueError(_HOLDS_SURROGATE) from None
    if size > limits.METADATA_BYTES:
        raise ValueError(f"is {size:,} bytes, past the limit of {limits.METADATA_BYTES // 1024} KiB")
    return metadata


def compact_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


# Postgres cannot store a NUL, so neither database is given one.
_NO_NUL = r"^[^\x00]*$"
_HOLDS_NUL = "holds a NUL character, which cannot be stored. Remove it"
_HOLDS_SURROGATE = "holds half of a surrogate pair, which is not valid Unicode"
_NOT_A_SCORE = "must be a number from 0 to 1"

Text = Annotated[str, Field(strict=True, pattern=_NO_NUL)]
Name = Annotated[Text, Field(min_length=1, max_length=limits.NAME_CHARACTERS)]
Flag = Annotated[bool, Field(strict=True)]
Time = Annotated[datetime, BeforeValidator(_read_time)]
"""A time in UTC. One written without a zone is taken to be in UTC."""
Metadata = Annotated[dict[str, Any], AfterValidator(_check_metadata)]
Score = Annotated[
    float,
    GetPydanticSchema(
        lambda _type, _handler: core_schema.custom_error_schema(
            core_schema.float_schema(ge=0, le=1, strict=True, allow_inf_nan=False),
            "score",
            custom_error_message=_NOT_A_SCORE,
        )
    ),
]

_COMPLAINTS = {
    "extra_forbidden": "is not a known field",
    "missing": "is required",
    "string_pattern_mismatch": _HOLDS_NUL,
    "string_unicode": _HOLDS_SURROGATE,
    "string_type": "must be a string",
    "string_too_short": "must not be empty",
    "string_too_long": "is past the limit of {max_length:,} characters",
    "too_long": "is past the limit of {max_length:,} items",
    "too_short": "needs at least {min_length} items",
    "float_type": "must be a number",
    "finite_number": "must be a finite number",
    "int_type": "must be a whole number",
    "greater_than": "must be more than {gt:,.16g}",
    "greater_than_equal": "must be at least {ge:,.16g}",
    "less_than_equal": "must be at most {le:,.16g}",
    "bool_type": "must be true or false",
    "model_type": "must be a JSON object",
    "dict_type": "must be a JSON object",
    "literal_error": "must be {expected}",
    "value_error": "{error}",
    "score": _NOT_A_SCORE,
}
_COMPLAINTS_SHOWN = 5
_COMPLAINTS_READ = 1_000


def _complaint(detail: ErrorDetails) -> str:
    words = _COMPLAINTS.get(detail["type"])
    return detail["msg"] if words is None else words.format_map(detail.get("ctx", {}))


def _describe(detail: ErrorDetails) -> str:
    # The input is left out: it may be huge, or text that a user would not want in a log.
    field = ".".join(str(part)[: limits.NAME_CHARACTERS] for part in detail["loc"])
    if detail["type"] not in _COMPLAINTS:
        return f"{field}: {detail['msg']}." if field else f"{detail['msg']}."
    complaint = _complaint(detail)
    if detail["type"] == "value_error" and not field:
        return f"{complaint}."
    return f"{field or 'The input'} {complaint}."


def describe_errors(details: list[ErrorDetails]) -> str:
    return " ".join(_describe(detail) for detail in details[:_COMPLAINTS_SHOWN])


Model = TypeVar("Model", bound=BaseModel)


def parse(model: type[Model], value: object) -> Model:
    """Validate `value`, raising `Invalid` with the fields named."""
    try:
        return model.model_validate(value)
    except ValidationError as error:
        if error.error_count() > _COMPLAINTS_READ:
            raise Invalid(f"The input has {error.error_count():,} fields that are unknown or malformed.") from None
        details = error.errors(include_url=False, include_input=False)
        fields = [str(detail["loc"][0]) for detail in details[:_COMPLAINTS_SHOWN] if detail["loc"]]
        complaints = {detail["loc"]: _complaint(detail) for detail in details}
        raise Invalid(describe_errors(details), fields=fields, complaints=complaints) from None
