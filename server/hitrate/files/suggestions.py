"""The flags that a file's headings suggest. They are only ever printed: a wrong guess would give wrong figures."""

import re
import shlex
from collections import Counter
from collections.abc import Mapping, Sequence

from hitrate.domain.errors import OptionHint
from hitrate.files.places import squeeze

_USUAL_HEADINGS = {
    "probabilities": "probabilities|probs|probas?|logits|logprobs|loglikelihoods|softmax",
    "confidence": "p|y?(pred(icted)?)?prob(a|ability)?1?|y?score|.*conf(idence)?(score|level)?"
    "|certainty|forecast|logit",
    "options": "options|choices|candidates",
    "choice": "choice|[y.]?pred(icted|iction)?(label|class|answer)?|yhat|guess|picked|chosen|modelanswer",
    "correct": "(is)?correct(ness)?|ok|acc|accuracy|right|hit|exactmatch|em",
    "best": "best|(gold|true|correct|actual)(label|class|answer)?|(ground)?truth|y|ytrue|target|label|answer|outcome",
    "judge": "judge|model(name|id)?",
    "category": "category|dataset|benchmark|subject|taskname",
}
_CLASS_PREFIX = re.compile(
    r"(p|prob|proba|probability|score|logit|logprob|\.pred)(?:[_ .-](?:class[_ ])?(?=.)|(?=\d))", re.IGNORECASE
)
_HARNESS_SCORES = "filtered_resps"


def suggest_flags(headings: Sequence[str], known: Mapping[str, str]) -> list[str | OptionHint]:
    """Return a sentence with the flags that the headings suggest, or nothing if they add nothing to `known`."""
    free = [heading.strip() for heading in headings if heading.strip() not in known.values() and len(heading) < 100]
    found = dict(known)
    prefixes = Counter(match[0] for heading in free if (match := _CLASS_PREFIX.match(heading)))
    if found.keys().isdisjoint(["confidence", "separation", "probabilities"]):
        if _HARNESS_SCORES in free:
            found["probabilities"] = f"{_HARNESS_SCORES}.*.0"
        elif forecasts := [heading for heading in free if f"{heading}_outcome" in free]:
            found |= {"confidence": forecasts[0], "best": f"{forecasts[0]}_outcome"}
        elif prefixes:
            [(prefix, count)] = prefixes.most_common(1)
            first = next(heading for heading in free if heading.startswith(prefix) and _CLASS_PREFIX.match(heading))
            found |= {"probabilities": f"{prefix}*"} if count > 1 else {"confidence": first}
        elif len(numbered := [heading for heading in free if heading.isdecimal()]) > 1:
            found["probabilities"] = ",".join(numbered)
    for field, usual in _USUAL_HEADINGS.items():
        rivals = {"confidence": "probabilities", "probabilities": "confidence", "best": "correct", "correct": "best"}
        heading = next((heading for heading in free if re.fullmatch(usual, squeeze(heading))), None)
        if heading and field not in found and rivals.get(field) not in found:
            found[field] = heading
    if found == known:
        return []
    pairs = ",".join(f"{field}={heading}" for field, heading in found.items() if squeeze(heading) != squeeze(field))
    if not pairs:
        return []
    scores = squeeze(found.get("probabilities") or found.get("confidence", ""))
    scale = "logit" if "logit" in scores else "log" if scores.startswith(("log", "filteredresps")) else None
    flags: list[str | OptionHint] = [" ", OptionHint("scale", scale)] if scale else []
    return [" Their names suggest ", OptionHint("map", shlex.quote(pairs)), *flags, " (check it before you use it)."]
