"""The figures that score the probability of every class, and not only that of the choice."""

from typing import Literal

from hitrate.domain.fields import Reply


class ClassBin(Reply):
    """The decisions whose probability for one class lies in one bin."""

    lo: float
    hi: float
    n: int
    mean_probability: float
    frequency: float
    """The share of them in which the class was the right answer."""
    ci_low: float
    """With ci_high, the 95% Wilson interval of the frequency."""
    ci_high: float


class ClassCurve(Reply):
    """One class against the rest, over the decisions that offered it."""

    label: str
    n: int
    answers: int
    """Of the n, those whose right answer was this class."""
    ece: float
    bins: list[ClassBin]
    """Only those that hold a decision."""


class Multiclass(Reply):
    n: int
    """Decisions with an outcome and a probability for each option."""
    unknown: int
    """Of the n, the misses whose right answer was not reported. With any, there are no figures and no curves."""
    brier: float | None = None
    """The squared error summed over the classes, and halved where every decision has two, as in scikit-learn."""
    log_loss: float | None = None
    classwise_ece: float | None = None
    """The mean of the classes' ECEs, each weighed by the decisions that offered it."""
    classes_by: Literal["label", "position"] = "label"
    """`position` where the options are not one small set of labels, so that A, B and so on are the classes."""
    positive: str | None = None
    """Of two classes, the one whose curve is drawn."""
    classes: list[ClassCurve] = []

    def drawn_classes(self) -> list[ClassCurve]:
        """Return the curves worth drawing. Of two classes, one mirrors the other."""
        return [curve for curve in self.classes if self.positive in (None, curve.label)]

    def unknown_notice(self) -> str:
        return (
            f"No figures over all classes, since the right answer is unknown for {self.unknown:,} of the misses, "
            "and leaving those out would flatter the rest. Give best for each miss."
        )
