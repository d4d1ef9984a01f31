"""The pages count a cascade's decision once, and lead from a member's answer to the one that was used."""

from datetime import timedelta

from tests.cascades.test_cascades import server  # noqa: F401
from tests.support.common import ADMIN_TOKEN
from tests.support.dashboard import visiting
from tests.support.doors import serving


def test_a_cascades_decision_counts_once(server, clock):  # noqa: F811
    server.decide("chain", "The overdue one")
    clock.now += timedelta(days=15)
    answer = server.decide("chain")
    [member] = server.unused(answer)
    with serving(server.ledger) as url, visiting(url, ADMIN_TOKEN) as dashboard:
        home = dashboard.open(by="category")
        assert (home.terms(".tiles")["Left to people"], home.terms(".tiles")["Pending outcomes"]) == ("2", "2")
        assert ("1 overdue" in home.texts(".tiles")[0], home.rows("Judges")[0]["Outcomes"]) == (True, "0 2 pending")
        assert [(row["Asked"], row["Answer used"]) for row in home.rows("Cascade in chain")] == [("2", "0"), ("2", "2")]
        assert "took 4 calls. Its last member alone would have taken about 2 calls." in home.text
        assert dashboard.open(judge=member.judge).texts(".cascade h2") == ["Cascade in chain"]
        assert "member, not used" in dashboard.open("/decisions").text
        used = dashboard.open(f"/decisions/{member.job_id}").follow("the decision that was used")
        assert used.texts(".task") == ["A secret task"]
