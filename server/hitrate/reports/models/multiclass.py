"""The figures that score the probability of every class, and not only that of the choice."""

from typing import Literal

from hitrate.domain.fields import Reply

CLASSES_SHOWN = 20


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
    """Decisions with an outcome and a probability for each option. Of a sample, only those that were drawn."""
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
    auroc: float | None = None
    """Of two classes, how well the positive one's probability ranks its cases first, as in scikit-learn."""
    warning: str | None = None
    """Of two classes, a sentence where the positive one's probability is surely off, which a verdict may not show."""
    classes: list[ClassCurve] = []
    """Empty, and with no classwise_ece, where the report's tables would have too many curves between them."""

    def drawn_classes(self) -> list[ClassCurve]:
        """Return the positive class of two, whose curve the other's mirrors, and else the commonest answers."""
        commonest = {curve.label for curve in sorted(self.classes, key=lambda curve: -curve.answers)[:CLASSES_SHOWN]}
        return [curve for curve in self.classes if curve.label in commonest and self.positive in (None, curve.label)]

    def description(self) -> str:
        """Say what the figures cover."""
        if not self.classes:
            return f"{self.n:,} decisions. For curves, split the report into fewer tables"
        shown = f", of which the {CLASSES_SHOWN} commonest are shown" * (len(self.classes) > CLASSES_SHOWN)
        return f"{self.n:,} decisions, {len(self.classes):,} classes by {self.classes_by}{shown}"

    def unknown_notice(self) -> str:
        return (
            f"No figures over all classes, since the right answer is unknown for {self.unknown:,} of the misses, "
            "and leaving those out would flatter the rest. Give best for each miss."
        )
