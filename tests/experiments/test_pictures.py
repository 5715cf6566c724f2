import csv

import pytest
from matplotlib.figure import Figure

from wbmind.experiments.pictures import rendered


@pytest.mark.parametrize(
    ("label", "series"),
    [(None, {"", "interval"}), ("", {"", "interval"}), ("model", {"model", "model interval"})],
)
def test_the_numbers_of_an_error_bar_are_named_by_its_label_if_it_has_one(label, series):
    figure = Figure()
    figure.subplots().errorbar([1], [2], [0.5]).set_label(label)
    rows = list(csv.DictReader(rendered(figure, ("csv",))["csv"].decode().splitlines()))
    assert {row["series"] for row in rows} == series
    assert sorted(float(row["y"]) for row in rows) == [1.5, 2, 2.5]
