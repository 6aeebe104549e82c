import sys

import pytest

from gainline.cli import main
from gainline.text_tables import print_table


@pytest.mark.parametrize("study", ["runs --data .", "punts --data .", "rugby-simulator --planted"])
def test_a_study_that_fits_a_model_asks_a_plain_install_for_the_extra(study, monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "sklearn", None)
    assert main(["analyze", *study.split()]) == 2
    assert 'pip install ".[train]"' in capsys.readouterr().err


def test_a_table_sets_text_left_and_keeps_names_as_text(capsys):
    rows = [{"who": None, "net_yd": -0.001}, {"who": "A_\x1b", "net_yd": 12.0}]
    print_table("\nTwo\nlines", [*rows, {"who": "fair_catch", "net_yd": None}], digits=1)
    assert capsys.readouterr().out.split("\n") == [
        "",
        "Two lines",
        "who         net yd",
        "-              0.0",
        "A_            12.0",
        "fair catch       -",
        "",
    ]
