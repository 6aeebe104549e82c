import json

import pytest

from tests.served import gainline

GAME = ("--period", 4, "--clock", "6:00", "--away-score", 4, "--spread", -3)


def test_every_cell_of_the_chart_is_the_engines_own_advice():
    chart = json.loads(gainline("analyze", "fourth-down", *GAME, "--json").stdout)
    cells = {(cell["distance"], cell["yards_to_goal"]): cell for cell in chart["cells"]}
    assert {cell["advice"] for cell in cells.values()} == {"go", "punt", "field_goal"}
    assert {(1, 1), (1, 90), (15, 99)} <= cells.keys()
    ball = ("--down", 4, "--distance", 6, "--yards-to-goal", 41)
    decision = json.loads(gainline("predict", *GAME, *ball, "--json").stdout)["decision"]
    assert (cells[6, 41]["go"], cells[6, 41]["edge"]) == (decision["go"], decision["edge"])


def test_the_chart_is_printed_or_drawn_as_one_page(tmp_path):
    lines = gainline("analyze", "fourth-down", *GAME, "--season", 2025).stdout.splitlines()
    assert lines[0] == "Fourth down: NFL 2025 rules, Q4  6:00, down 4, underdog by 3"
    assert sum(line.startswith("4th &") for line in lines) == 15
    gainline("analyze", "fourth-down", "--league", "cfb", "--out", tmp_path / "chart.pdf")
    assert b"/Count 1" in (tmp_path / "chart.pdf").read_bytes()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (("--out", "chart.docx"), ".pdf or .png or .svg"),
        (("--home-score", 7), "`period` and `clock`"),
        (("--period", 5, "--clock", 60, "--overtime-possession", 3, "--home-score", 3), "ended"),
    ],
)
def test_a_chart_that_cannot_be_drawn_says_why(options, cause):
    done = gainline("analyze", "fourth-down", *options, check=False)
    assert (done.returncode, cause in done.stderr) == (2, True)
