"""An answer taken apart into the words that carry its meaning, given the task."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby, pairwise

import snowballstemmer
from anyascii import anyascii

from hitrate.domain.question import fold
from hitrate.meaning.language import english_frequencies, is_english
from hitrate.meaning.quantities import MONTHS, QUANTITY, mark_quantities
from hitrate.meaning.stance import Stance, stance_in

_TOKEN = re.compile(
    rf"{QUANTITY}|\w+(?:(?:['@]|(?<=\d)[-.:/](?=\d)|\.(?=(?:com|org|net|io)\b))\w+)*[+#]{{0,2}}|[.!?\n,;:(]"
)
_NOT_CONTENT = re.compile(r"\[\^?\d{1,3}\^?\]|^ {0,8}\d{1,2}[.)] (?=\S)", re.M)
_COURTESY = re.compile(
    r"\b(?:(?:hi|hello|hey)(?: \w{1,20})?[,!]|(?:thanks|thank you) for [\w ]{1,60}[.!,]|(?:great|good) question"
    r"|(?:I'm |I am |we're |we are )?(?:so |very )?sorry (?:to hear|for|about) [\w ']{1,80}[.!,]"
    r"|(?:I'd be |I'm )?(?:happy|glad) to help|(?:I )?hope (?:this|that) helps"
    r"|(?:let (?:me|us) know if|is there anything else) [\w ']{1,80})",
    re.I,
)
_ABBREVIATION = re.compile(r"\b(?:(?:[A-Z]\.){2,6}|(?:[A-Z]|Mrs?|Ms|Dr|St|Mt|Jr|Sr|vs|[Nn]o(?=\. \d))\.(?= \w))")
_FUNCTION_WORDS = frozenset(
    """a an the is are was were be been being am do does did have has had will would shall should can could may might
    must i me my we us our you your he him his she her it its they them their this that these those there here who whom
    whose which what when where why how of in on at to for from by with as into about and or but so if then than also
    too very just such any some one get got please answer called known named think believe probably perhaps maybe
    sure course while though although however because""".split()  # noqa: SIM905
)
_NEGATIONS = frozenset({"not", "no", "never", "cannot", "neither", "nor", "none", "nothing", "nobody", "unable"})
_NEGATION_IDIOMS = re.compile(
    r"\b(?:not only|(?:do not|don't) (?:hesitate|worry|forget)|no (?:problem|worries|doubt)|whether or not|if not"
    r"|(?:I'm|I am) not (?:\w+ )?(?:sure|certain))\b",
    re.I,
)
_VERDICTS = dict.fromkeys(("yes", "yeah", "yep", "true", "correct"), True)
_VERDICTS |= dict.fromkeys(("no", "nope", "false", "incorrect"), False)
_SENTENCE_ENDS, _PAUSES = frozenset(".!?\n"), frozenset(",;:(")
_NEW_CLAUSE = frozenset({"but", "however", "although", "though", "because", "and", "so", "if", "unless", "while"})
_MONTH_OF_DATE = re.compile(r"([1-9]|1[0-2])/")
_LONGEST_QUESTION = 500
_COMMONEST_NAME = 2e-5
_GIVEN_WEIGHT, _NAME_WEIGHT, _LATER_WEIGHT = 0.02, 2.0, 0.3


@dataclass(slots=True)
class Word:
    text: str
    key: str
    """The stem, or a quantity's one spelling."""
    sentence: int
    content: bool
    name: bool
    """A proper name or a code."""
    negated: bool
    """It follows a negation in its clause."""
    denied: bool
    """It is the first content word after a negation."""
    given: bool = False
    """The question has it too, so it tells little about the answer."""
    spellings: set[str] = field(default_factory=set)
    """Other keys that stand for it: joined to a neighbour, or the initials of its name."""

    @property
    def may_be_name(self) -> bool:
        """Say whether it is a name, or a common word whose capital may only open the sentence."""
        return self.name or (self.content and self.text.istitle())

    @property
    def kind(self) -> str | None:
        """Return what a quantity measures, which is empty for a bare number, or `None` for any other word."""
        return self.key[1 : self.key.index("=")] if self.key.startswith("#") else None


@dataclass(frozen=True)
class Reading:
    text: str
    stance: Stance
    words: list[Word]
    verdict: bool | None
    """The yes or no that it opens with."""
    negative: bool
    """Its first sentence denies something."""
    pick: str | None
    """The first that it names of the alternatives that the question offers."""

    @cached_property
    def plain(self) -> str:
        """Return the text without case, runs of spaces or a closing full stop."""
        return " ".join(fold(self.text).split()).rstrip(".!。")

    @cached_property
    def content(self) -> list[Word]:
        return [word for word in self.words if word.content]

    @cached_property
    def keys(self) -> set[str]:
        return {word.key for word in self.content}

    @cached_property
    def spellings(self) -> set[str]:
        return self.keys.union(*(word.spellings for word in self.content))

    @cached_property
    def new_words(self) -> str:
        """Return the content words that the question lacks, or the whole text if there are none."""
        return " ".join(word.text for word in self.content if not word.given) or self.text

    @cached_property
    def weights(self) -> list[tuple[Word, float]]:
        """Weigh each distinct content word by its rarity in English, and by how likely it is to be the answer."""
        opening = next((word.sentence for word in self.content if not word.given), 0)
        weights: dict[str, tuple[Word, float]] = {}
        for word in self.content:
            weight = max(0.5, -math.log10(english_frequencies().get(word.text.lower(), 1e-6)) - 2.5)
            weight *= _GIVEN_WEIGHT if word.given else 1
            weight *= _NAME_WEIGHT if word.name else 1
            weight *= _LATER_WEIGHT if word.sentence > opening else 1
            weights.setdefault(word.key, (word, weight))
        return list(weights.values())

    def has(self, word: Word) -> bool:
        """Say whether another answer's word is here, in any spelling."""
        return word.key in self.spellings or not word.spellings.isdisjoint(self.keys)


class Reader:
    """Reads the answers to one task."""

    def __init__(self, task: str) -> None:
        self.task = task
        question = _question_in(task)
        self._english = is_english(question)
        words = list(_words(_tokens(question)))
        self._given = {word.key for word in words}
        self._negative = any(word.negated for word in words)
        self._alternatives = _alternatives(words)

    def read(self, text: str) -> Reading:
        stance = stance_in(text, english=is_english(text, expected=self._english))
        tokens = _tokens(text)
        verdict = None
        if tokens and (len(tokens) == 1 or tokens[1] in _SENTENCE_ENDS | _PAUSES | {"it", "you", "we", "I"}):
            verdict = _VERDICTS.get(tokens[0].lower())
        if verdict is not None:
            tokens = tokens[2:] if tokens[1:2] and tokens[1] in _SENTENCE_ENDS | _PAUSES else tokens[1:]
        words = list(_words(tokens))
        pick = next((word.key for word in words if word.key in self._alternatives and not word.negated), None)
        for word in words:
            word.given = word.key in self._given and word.key != pick
        _add_spellings(words)
        return Reading(text, stance, words, verdict, not self._negative and _opens_with_denial(tokens), pick)


def _question_in(task: str) -> str:
    """Return the part of a task that asks. A long task holds documents too, and those hold the answer."""
    if len(task) <= _LONGEST_QUESTION:
        return task
    asked = task[: task.rfind("?") + 1] or task.rstrip()
    return re.split(r"[.!?] |\n", asked[-_LONGEST_QUESTION:])[-1]


def _alternatives(words: list[Word]) -> set[str]:
    """Return the two words that a question's last `or` stands between, if it ends with that choice."""
    kept = [word for word in words if word.content or word.key == "or"][-4:]
    for before, middle, after in zip(kept, kept[1:], kept[2:], strict=False):
        if middle.key == "or":
            return {before.key, after.key} - {kept[-1].key if kept[-1] is not after else ""}
    return set()


def _tokens(text: str) -> list[str]:
    text = _COURTESY.sub(" ", anyascii(text.replace("—", ", "))).lstrip(" \n.,!")
    text = _ABBREVIATION.sub(
        lambda found: found[0].replace(".", "").removesuffix("No").removesuffix("no"), _NOT_CONTENT.sub(" ", text)
    )
    return _TOKEN.findall(mark_quantities(_NEGATION_IDIOMS.sub(" ", text)))


def _is_negation(token: str) -> bool:
    return token.lower() in _NEGATIONS or token.lower().endswith("n't")


def _opens_with_denial(tokens: list[str]) -> bool:
    """Say whether the first sentence is negated. A contrast, as in `Canberra, not Sydney`, does not count."""
    for before, token in pairwise(["", *tokens]):
        if token in _SENTENCE_ENDS and before:
            break
        if _is_negation(token) and not (before and token.istitle()) and before not in {",", "(", "and", "but"}:
            return True
    return False


def _words(tokens: list[str]) -> Iterator[Word]:
    stem = snowballstemmer.stemmer("english").stemWord  # A stemmer has state, so threads cannot share one.
    stems: dict[str, str] = {}
    sentence, opening, negated, denied = 0, True, False, False
    alone = sum(token not in _SENTENCE_ENDS for token in tokens) == 1
    for token in tokens:
        lower = token.lower()
        if token in _SENTENCE_ENDS or token in _PAUSES or lower in _NEW_CLAUSE:
            negated = denied = False
        if token in _SENTENCE_ENDS:
            sentence, opening = sentence + 1, True
        elif _is_negation(token) and (opening or not token.istitle()):
            negated, denied, opening = True, True, False
        elif token not in _PAUSES:
            bare = lower.split("'")[0] if re.search(r"'(?:s|re|ve|ll|d|m)$", lower) else lower
            stressed = (token.isupper() and token != "I" and not opening) or (token in {"May", "Will"} and not opening)
            content = bare not in _FUNCTION_WORDS or stressed or alone
            capital = not token.islower() and (
                alone or not opening or english_frequencies().get(bare, 0) < _COMMONEST_NAME
            )
            quantity, code = token.startswith("#"), not bare.replace("'", "").isalpha()
            if bare not in stems:
                stems[bare] = bare if code else stem(bare)
            name = content and not quantity and (capital or code)
            text = token.partition("=")[2] if quantity else token[: len(bare)]
            yield Word(text, stems[bare], sentence, content, name, negated, denied and content)
            opening, denied = False, denied and not content


def _add_spellings(words: list[Word]) -> None:
    """Let `Spider-Man` stand for `Spiderman`, `United States` for `US`, and `5 days` for a bare `5`."""
    content = [word for word in words if word.content]
    for first, second in pairwise(content):
        if first.kind is None and second.kind is None:
            first.spellings.add(joined := first.text.lower() + second.key)
            second.spellings.add(joined)
    for (is_name, _), group in groupby(content, lambda word: (word.text.istitle(), word.sentence)):
        run = list(group)
        if is_name and 2 <= len(run) <= 5:
            for word in run:
                word.spellings.add("".join(part.text[0] for part in run).lower())
    for word in content:
        if word.kind and "~" in word.key:
            word.key, _, written = word.key.partition("~")
            word.text = written
            word.spellings.add(f"#={written}")
        elif word.kind == "date" and (month := _MONTH_OF_DATE.match(word.text)):
            word.spellings.add(snowballstemmer.stemmer("english").stemWord(MONTHS[int(month[1]) - 1]))
