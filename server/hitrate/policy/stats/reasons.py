"""The sentences of `why`. None names a choice, since they outlive a decision's text."""

from hitrate.domain.rows import Action
from hitrate.policy.bands import Band
from hitrate.policy.models import BinState
from hitrate.policy.rules import LAPSE
from hitrate.policy.state import BinProofState, Proof
from hitrate.policy.stats.choice_guard import LEAST_OUTCOMES, Record

NO_JUDGE = "A decision that names no judge never gets auto. Send judge, with the model and prompt version."
TIE = "The top options tie, and a tie never gets auto. Have a person choose."
WITHHELD = "The policy has allow_auto off, so have a person review it."
CHOICE_WITHHELD = "The policy has allow_auto off for this choice, so have a person review it."
CHOICE_HELD = "This choice is held back from auto for its own misses."
BEHIND = "The proof has yet to read outcomes that could count against it. Until then, have a person review it."
SPOT_CHECK = "This would get auto, but was drawn as a spot check. Have a person review it, and report the outcome."
ADVICE: dict[Action, str] = {
    "review": "Have a person review it.",
    "review_elevated": "That is near a coin toss, so have a person review it, and flag it as doubtful.",
    "refuse": "Do not act on it: decide it another way.",
}


def percent(share: float) -> str:
    """Writes a share as a percentage, with enough figures that nothing short of certainty shows as 100%."""
    return f"{share * 100:.3g}%" if share < 0.9995 else f"{share * 100:.6g}%"


def claim(band: Band) -> str:
    """Writes what a band's proof says."""
    subject = f"this bin, from {band.lo:g} up," if band.upper_part else "this bin"
    return f"{subject} errs at most {percent(band.max_error)}{'' if band.choice_key is None else ' on this choice'}"


def proven(band: Band, *, named: bool, guarded: bool) -> str:
    """Explains `auto`, for a decision whose choice is `named` or not."""
    if not named or band.choice_key is not None:
        return f"Outcomes have proven that {claim(band)}."
    own = " This choice's own record is in line with that, which is a guard and not a proof." if guarded else ""
    return f"Outcomes have proven that {claim(band)}, on average over its choices.{own}"


def held_back(state: BinProofState, record: Record | None) -> str:
    """Explains why the guard holds back a choice in a proven band, or with no `record`, all of them."""
    if record is None:
        cause = f"no choice has a record of its own there, of {LEAST_OUTCOMES} outcomes and within that rate"
    elif record.outcomes < LEAST_OUTCOMES:
        cause = f"this choice has only {record.outcomes} of the {LEAST_OUTCOMES} outcomes that it needs there"
    elif record.lost:
        cause = "this choice lost auto when its own misses rose"
    else:
        cause = "this choice's own record there is worse, with void and pending outcomes as misses"
    return " ".join([f"The bin is proven on average, but {cause}. Have a person review it.", *overdue(state)])


def unproven(band: Band, state: BinProofState, proof: Proof, standing: BinState, to_go: int | None) -> str:
    """Explains why a band is not proven, and what would prove it."""
    sentences = {
        "lost": ["This bin lost auto when its misses rose, and its proof began again."],
        "lapsed": [f"This bin's proof lapsed after {LAPSE.days} days with no outcome, and began again."],
    }.get(standing, [])
    so_far = f"{proof.misses:,} of {proof.hits + proof.misses:,} against it so far"
    if to_go is None:
        sentences.append(
            f"Outcomes cannot prove that {claim(band)} unless misses become rarer: it has {so_far}. "
            "Void and edited ones count as misses. If a cause has been mended, an admin can restart the proof."
        )
    elif proof.hits + proof.misses:
        sentences.append(f"Outcomes still needed to prove that {claim(band)}: about {to_go:,}, with {so_far}.")
    else:
        sentences.append(
            f"About {to_go:,} outcomes would prove that {claim(band)}. Imported ones count only with --as-evidence."
        )
    sentences += overdue(state)
    if state.repeats:
        sentences.append(f"A question counts once, which leaves out {state.repeats:,} repeated.")
    if proof.waiting_on:
        sentences.append(
            f"Pending outcomes count as misses until they come: it has {proof.pending:,}, "
            f"and the first is that of {proof.waiting_on}."
        )
    return " ".join(sentences)


def overdue(state: BinProofState) -> list[str]:
    """Returns a sentence on the band's overdue outcomes, if it has any."""
    checks = f", of which {state.overdue_spot_checks:,} are spot checks" if state.overdue_spot_checks else ""
    sentence = f"Overdue outcomes count as misses until they come: report the {state.overdue:,} missing{checks}."
    return [sentence] if state.overdue else []
