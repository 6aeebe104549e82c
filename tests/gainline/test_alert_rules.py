"""The file that `--alerts` names."""

import pytest

from gainline.alert_rules import load_alert_rules
from models.errors import UserError
from tests.conftest import ROOT
from tests.served import gainline

SHIPPED = load_alert_rules()


def rules_from(folder, text, encoding="utf-8"):
    (folder / "alerts.toml").write_text(text, encoding=encoding)
    return load_alert_rules(folder / "alerts.toml")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_changes_only_what_it_names(tmp_path, encoding):
    text = '[NRL.big_play]\r\ndistance = 20\r\n[Big-Play]\r\ndistance = 50\r\nseverity = "Info"\r\n'
    rules = rules_from(tmp_path, text, encoding)
    assert [rules[league].big_play.distance for league in ("nfl", "cfb", "nrl")] == [50, 50, 20]
    assert rules["nrl"].big_play.severity == "info"
    assert rules["nrl"].swing == SHIPPED["nrl"].swing
    assert rules_from(tmp_path, "") == SHIPPED


def test_a_general_edge_is_a_chance_and_so_leaves_rugbys_points_alone(tmp_path):
    rules = rules_from(tmp_path, "[decision]\nedge = 0.02")
    assert rules["nfl"].decision.edge == 0.02
    assert rules["nrl"].decision.last_tackle_points == SHIPPED["nrl"].decision.last_tackle_points


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[swings]", r"no section \[swings\]; did you mean swing\?"),
        ("[nfl.swing]\nchnage = 1", r"\[nfl.swing\] has no setting `chnage`; did you mean change"),
        ("[swing]\nchange = 15", r"\[swing\] change = 15: Expected `float` <= 1"),
        ("[swing]\nchange = nan", r"\[swing\] change = nan"),
        ("[punt]\nenabled = 'no'", "Expected `bool`"),
        ("[punt]\nseverity = 'loud'", "write info, notable or critical"),
        ("change = 0.2", r"`change` must stand under a heading such as \[swing\]"),
        ("[swing]\nchange = 20%", "line 2"),
        ("[swing]\n[Swing]", "given twice"),
        ("a = " + "[" * 5000, "nested too deeply"),
        ("#" * 70_000, "over the limit"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_file_is_refused_with_its_name_and_the_cause(tmp_path, text, cause):
    with pytest.raises(UserError, match=f"alerts.toml: .*{cause}"):
        rules_from(tmp_path, text)


def test_replay_lists_the_alerts_that_the_file_leaves_on(tmp_path):
    (tmp_path / "quiet.toml").write_text("[game_over]\nenabled = false")
    shown = gainline(
        "replay", "samples", "--game", "2017020500", "--alerts", tmp_path / "quiet.toml"
    )
    assert "swing     Q4 0:57, NE 28, ATL 28: NE's chance to win rose" in shown.stdout
    assert "game over" not in shown.stdout


@pytest.mark.parametrize("command", [["run"], ["demo"], ["watch", "nfl"]])
def test_each_command_reads_the_file_before_it_starts(tmp_path, command):
    local = {"run": ["--mqtt", "mqtt://127.0.0.1:1", "--redis", "redis://127.0.0.1:1"], "demo": []}
    urls = local.get(command[0], ["--base-url", "http://127.0.0.1:1"])
    done = gainline(*command, *urls, "--alerts", tmp_path / "none.toml", check=False)
    assert done.returncode
    assert "none.toml: No such file" in done.stderr


def test_the_example_in_the_docs_is_accepted(tmp_path):
    page = (ROOT / "docs" / "alerts.md").read_text()
    rules = rules_from(tmp_path, page.split("```toml\n")[1].split("```")[0])
    assert (rules["cfb"].swing.change, rules["nrl"].big_play.distance) == (0.2, 40)
