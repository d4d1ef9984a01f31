import json

import pytest

from hitrate.decisions.erase import erase_expired
from hitrate.domain.access import AGENT_SCOPES, Caller
from hitrate.domain.errors import Forbidden
from hitrate.files.import_models import FileOptions
from hitrate.learning.teach import teach_file
from tests.learning.tickets import HISTORY, TEAMS, UNSEEN, ask, write_history
from tests.support.common import ADMIN_TOKEN
from tests.support.dashboard import visiting

only_sqlite = pytest.mark.parametrize("database", ["sqlite"])
TASK = "My parcel is late."


@pytest.fixture
def teach(cli, tmp_path):
    def run(rows, headings=("task", "best"), *flags):
        ran = cli("judge", "teach", write_history(tmp_path / "history.csv", rows, headings), "--json", *flags)
        return json.loads(ran.out)

    return run


def test_taught_history_is_learnt_and_is_in_no_table(teach, ledger, api, http):
    assert teach(HISTORY, ("text", "label"), "--map", "task=text,best=label")["taught"] == len(HISTORY)
    assert api.bin_table()["tables"] == []
    [listed] = http.get("/v1/decisions", params={"limit": 1}).json()["decisions"]
    assert (listed["status"], listed["task"]) == ("taught", HISTORY[-1][0])
    assert {task: ask(ledger, task).option for task in UNSEEN} == UNSEEN


def test_teaching_again_corrects_and_adds_no_copy(teach, ledger):
    teach([(TASK, "team red"), HISTORY[0]])
    summary = teach([HISTORY[0], (TASK, "team blue")])
    assert (summary["taught"], summary["duplicate"]) == (1, 1)
    answer = ask(ledger, TASK)
    assert (answer.option, len(answer.judging.similar)) == ("team blue", 2)
    assert '"team blue"' in answer.rationale


@only_sqlite
def test_an_example_joins_the_decision_that_has_its_ref(teach, ledger, api, http):
    job_id = api.record(ref="t1", task=TASK, options=TEAMS, choice="team red", confidence=0.9)["job_id"]
    summary = teach([("t1", TASK, "team blue"), ("t1", "Another task", "team red")], ("ref", "task", "best"))
    assert (summary["taught"], [row["line"] for row in summary["bad_rows"]]) == (1, [3])
    assert ask(ledger, TASK).option == "team blue"
    api.report_outcome(job_id=job_id, best="team green")
    assert ask(ledger, TASK).option == "team green"
    http.post("/v1/erasures", json={"ref": "t1"})
    assert ask(ledger, TASK).judging.similar == []


def test_taught_examples_are_erased_by_metadata_and_stay_erased(teach, ledger, http):
    file = [(TASK, "team red", "u1"), (*HISTORY[0], "u2")], ("task", "best", "metadata.user")
    teach(*file)
    assert http.post("/v1/erasures", json={"metadata": {"user": "u1"}}).json() == {"erased": 1}
    assert teach(*file)["withheld"] == 1
    answer = ask(ledger, TASK)
    assert len(answer.judging.similar) == 1
    assert TASK not in answer.rationale


@only_sqlite
def test_taught_examples_expire(open_replica, admin, clock, tmp_path):
    (tmp_path / "rules.toml").write_text("[categories.default]\nretain_text_days = 30\n")
    ledger = open_replica(HITRATE_CONFIG=str(tmp_path / "rules.toml"))
    rows = [(TASK, "team red", clock.after(days=-1)), (*HISTORY[0], clock.after(days=-40))]
    with write_history(tmp_path / "history.csv", rows, ("task", "best", "decided_at")).open("rb") as file:
        summary = teach_file(ledger, admin, file, FileOptions(), lambda _: None)
    assert (summary.taught, summary.withheld) == (1, 1)
    assert len(ask(ledger, TASK).judging.similar) == 1
    clock.advance(days=30)
    erase_expired(ledger)
    assert ask(ledger, TASK).judging.similar == []


@only_sqlite
def test_bad_files_name_their_cause(cli, tmp_path):
    no_task = cli("judge", "teach", write_history(tmp_path / "a.csv", headings=("text", "best")))
    no_answer = cli("judge", "teach", write_history(tmp_path / "b.csv", headings=("task", "label")))
    assert (no_task.status, "--map task=COLUMN" in no_task.err) == (1, True)
    assert no_answer.status != 0
    assert "--map best=COLUMN" in no_answer.err


@only_sqlite
def test_an_agent_cannot_teach(ledger, tmp_path):
    agent = Caller("default", "agent", frozenset(AGENT_SCOPES))
    with write_history(tmp_path / "history.csv").open("rb") as file, pytest.raises(Forbidden):
        teach_file(ledger, agent, file, FileOptions(), lambda _: None)


@only_sqlite
def test_the_dashboard_shows_taught_rows_and_quotes_them_as_text(teach, ledger, url):
    teach([("My <b>parcel</b> is late.", "team green")])
    answer = ask(ledger, TASK)
    [taught] = answer.judging.similar
    with visiting(url, ADMIN_TOKEN) as browser:
        for path in ("/decisions", f"/decisions/{taught.job_id}", f"/decisions/{answer.job_id}"):
            page = browser.open(path)
            assert "My <b>parcel</b> is late." in page.text
