"""New spellings for labels, where a file's choices, answers and classes are not spelled alike."""

import re
from collections.abc import Iterable, Mapping

from hitrate.domain.errors import Invalid, OptionHint
from hitrate.domain.question import comparable

_LABELS = OptionHint("labels")
# A comma divides pairs only where another pair follows, so that a value may hold one.
BETWEEN_PAIRS = re.compile(r",(?=[^,=]+=)")


def read_labels(given: Iterable[str]) -> dict[str, str]:
    """Parse texts such as `H=home,A=away` into the new spelling of each label."""
    pairs = [pair.rpartition("=") for text in given for pair in BETWEEN_PAIRS.split(text)]
    return label_spellings((old, new) for old, _, new in pairs)


def label_spellings(pairs: Iterable[tuple[str, str]]) -> dict[str, str]:
    """Check pairs of an old and a new spelling, and return the new ones by the old as they are compared."""
    labels = {}
    for old, new in pairs:
        if not old.strip():
            raise Invalid(_LABELS, " takes each label with its new spelling, such as POSITIVE=1,NEGATIVE=0.")
        if comparable(old) in labels:
            raise Invalid(_LABELS, f" names {old.strip()!r} twice.")
        labels[comparable(old)] = new.strip()
    return labels


def renamed(label: str, labels: Mapping[str, str]) -> str:
    """Return the label's new spelling, or the label itself. A pair with `*` on both sides is a pattern."""
    if not labels:
        return label
    if (new := labels.get(comparable(label))) is not None:
        return new
    for old, new in labels.items():
        if old.count("*") == 1 and "*" in new:
            pattern = "(.+)".join(map(re.escape, old.split("*")))
            if found := re.fullmatch(pattern, label.strip(), re.IGNORECASE):
                return new.replace("*", found[1])
    return label
