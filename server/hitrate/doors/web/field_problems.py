"""An error as the sentences that stand beside a form's fields. `templates/fields.html` shows them."""

from collections.abc import Callable

from hitrate.domain.errors import FieldPath, Invalid


def field_problems(
    error: Invalid, otherwise: str, field_at: Callable[[FieldPath], str] = lambda path: str(path[0])
) -> dict[str, str]:
    """Return a sentence for each field at fault, by the field's name in the form.

    `field_at` names the form's field for a place in the request. An error with no place goes to `otherwise`.
    """
    paths: list[FieldPath] = [(name,) for name in error.fields]
    complaints = error.complaints or dict.fromkeys(paths or [()], error.message)
    problems: dict[str, str] = {}
    for path, words in complaints.items():
        problems.setdefault(field_at(path) if path else otherwise, f"{words[:1].upper()}{words[1:].rstrip('.')}.")
    return problems
