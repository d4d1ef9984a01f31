import re

import pytest
from sqlalchemy import update

from hitrate.doors.web.charts.trends import learning_chart
from hitrate.learning.curve import learning_curve
from hitrate.store.tables.decisions import decisions


def test_a_run_that_rests_on_one_spot_check_has_an_interval_and_no_point(traffic, ledger, admin):
    refs = traffic.settle([True, False] * 40)

    def set_chance(chance):
        with ledger.store.writing() as tx:
            tx.execute(update(decisions).where(decisions.c.ref == refs[40]).values(chance=chance))

    set_chance(0.01)
    curve = learning_curve(ledger, admin, "default", "v1", points=2)
    set_chance(1)
    chart = learning_chart(curve)
    assert re.findall(r"is right [^<]*", chart) == [
        "is right 50.0% (35% to 65%)",
        "is right 25% to 99% of the time: too few outcomes to tell",
    ]
    assert [point.effective_n for point in curve] == pytest.approx([40, 139**2 / 10_039])
    hit_rates = chart[chart.index("series-0") : chart.index("series-1")]
    assert (hit_rates.count("chart-point"), hit_rates.count("chart-interval")) == (1, 2)
