"""Works out the stance and the score of a recorded answer."""

from hitrate.domain.errors import JudgeFailed
from hitrate.domain.free_text import AssessedRecord, Assessment, Matches
from hitrate.domain.question import Question, lettered
from hitrate.domain.requests import RecordRequest
from hitrate.domain.rows import Stance
from hitrate.domain.verdict import Verdict
from hitrate.judges.protocol import Judge
from hitrate.meaning.agreement import score_agreement
from hitrate.meaning.comparers import JudgeComparer
from hitrate.meaning.reading import Reader
from hitrate.meaning.sequence import sequence_score
from hitrate.meaning.stance import find_stance


class _NotingJudge:
    """Passes questions to a judge, and notes the fingerprinted names that answered."""

    def __init__(self, judge: Judge) -> None:
        self._judge, self.name = judge, judge.name
        self.names: set[str] = set()

    def check(self) -> None:
        self._judge.check()

    def check_options(self, count: int) -> None:
        self._judge.check_options(count)

    def judge(self, question: Question, *, explain: bool) -> Verdict:
        verdict = self._judge.judge(question, explain=explain)
        self.names.add(verdict.judge)
        return verdict

    def fingerprinted(self) -> str:
        """Return the one name that answered, asking a question if texts with the same words needed none."""
        if not self.names:
            self.judge(Question("Are these two texts the same? yes, yes", lettered(["Yes", "No"])), explain=False)
        if len(self.names) > 1:
            raise JudgeFailed(f"{self.name} changed while it compared the samples. Send the decision again.")
        return min(self.names)

    def close(self) -> None:
        self._judge.close()


def assess_record(request: RecordRequest, judge: Judge | None = None, matches: Matches | None = None) -> AssessedRecord:
    """Return the request with the assessment of its answer. It blocks while a model works."""
    return AssessedRecord.model_construct(None, **dict(request), assessment=assess(request, judge, matches))


def assess(request: RecordRequest, judge: Judge | None = None, matches: Matches | None = None) -> Assessment:
    """Assess a request's answer, with the judge if one is given and else with the small model."""
    assert request.answer is not None
    task, answer = request.task or "", request.answer
    score, signal, agreement = None, None, None
    if request.samples:
        noting = None if judge is None else _NotingJudge(judge)
        agreement = score_agreement(task, answer, request.samples, judge=noting)
        score, signal = agreement.score, "agreement" if noting is None else f"agreement:{noting.fingerprinted()}"
        stance = agreement.stance
    else:
        stance = find_stance(answer, task)
        if stance == "unknown" and judge is not None and request.abstained is None:
            stance = JudgeComparer(judge, task).stance(Reader(task).read(answer))
    if request.logprobs and (score is None or request.signal == "sequence"):
        score, signal = sequence_score(request.logprobs), "sequence"
    return Assessment(
        stance=_stated(stance, request),
        score=score,
        signal=None if score is None else signal,
        groups=agreement.groups if agreement else None,
        entropy=agreement.entropy if agreement else None,
        matches=matches or {},
    )


def _stated(found: Stance, request: RecordRequest) -> Stance:
    """Let what the caller says of the answer outrank what its words show."""
    if request.abstained or (request.abstained is None and found == "abstained" and not request.hedged):
        return "abstained"
    if request.hedged is not None and (request.hedged or found != "unknown"):
        return "hedged" if request.hedged else "direct"
    if request.abstained is False and found in ("abstained", "unknown"):
        return "direct"
    return found
