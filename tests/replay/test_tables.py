import gzip

import pytest

from replay import files
from replay.files import InputError
from replay.tables import open_table

TYPES = {"play_id": int, "spread": float, "team": str, "home": bool}


def rows(tmp_path, content, report=pytest.fail):
    (tmp_path / "table").write_bytes(content)
    return open_table(tmp_path / "table").select(TYPES, report).drop("row").rows()


@pytest.mark.parametrize(
    "content",
    [
        b"play_id,spread,team,home\n1024,-3.5,KC,1\n",
        b'Play ID , Spread,TEAM,Home,,\n"1,024", -3.50 , KC ,TRUE,,\n,,,,,\n',
        b"sep=;\nplay_id;spread;team;home\n1.024;-3,5;KC;yes",
        b"Plays, week one\r\rplay_id|spread|team|home\r1024.0|\xe2\x88\x923.5|KC|true\r",
    ],
)
def test_spellings_of_one_row(tmp_path, content):
    assert rows(tmp_path, content) == [(1024, -3.5, "KC", True)]


@pytest.mark.parametrize(
    ("content", "spreads"),
    [
        (
            b'play_id,spread\n1,"1,017"\n2,"1,017.5"\n3,818.125\n4,(3.5)\n',
            [1017, 1017.5, 818.125, -3.5],
        ),
        (b"play_id;spread\n1;1.017\n2;1 017,5\n3;818,125\n4;3,5-\n", [1017, 1017.5, 818.125, -3.5]),
        (b"play_id;spread\n1;818.125\n2;3.5\n", [818.125, 3.5]),
    ],
)
def test_the_files_own_decimal_mark_settles_a_number(tmp_path, content, spreads):
    assert [row[1] for row in rows(tmp_path, content)] == spreads


@pytest.mark.parametrize("cells", [("1,024", "-3.5", "TRUE"), ("1.024", "-3,5", "1")])
def test_full_width_figures_read_as_plain_ones(tmp_path, cells):
    row = ",".join("".join(chr(ord(letter) + 0xFEE0) for letter in cell) for cell in cells)
    content = f"play_id,spread,home\n{row}\n".encode()
    assert rows(tmp_path, content) == [(1024, -3.5, None, True)]


def test_a_footnotes_digit_is_no_part_of_a_number(tmp_path):
    problems, content = [], "play_id,spread\n1,3\N{SUPERSCRIPT ONE}\n".encode()
    assert rows(tmp_path, content, problems.append) == [(1, None, None, None)]
    assert problems[0].endswith("not a number")


def test_a_row_with_a_cell_too_many_costs_only_itself(tmp_path):
    problems, content = [], b"plays, week one, draft\nplay_id,team\n1,KC,x,y\n2,NE\n"
    assert rows(tmp_path, content, problems.append) == [(2, None, "NE", None)]
    assert "row 1 is left out" in problems[0]


def test_a_bad_cell_is_named(tmp_path):
    problems = []
    assert rows(tmp_path, b"play_id,team\n1,KC\n2.5,NE\n", problems.append)[1][0] is None
    assert problems[0].endswith("row 2: play_id is '2.5', not a whole number")


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (b"", "is empty"),
        ("play_id,team\n1,KC\n".encode("utf-16"), "CSV UTF-8"),
        (b"play_id,team,Team\n1,KC,NE\n", "two columns named"),
        (b"PAR1 cut short", "cannot read"),
        (gzip.compress(b"play_id,team\n1,KC\n")[:-6], "cannot read"),
        (b'play_id,team\n1,"KC\n2,NE\n', "quotation mark"),
    ],
)
def test_an_unusable_file_is_refused_with_the_cause(tmp_path, content, reason):
    with pytest.raises(InputError, match=reason):
        rows(tmp_path, content)


def test_a_file_that_unpacks_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "MAX_FILE_BYTES", 1 << 25)
    with pytest.raises(InputError, match="limit"):
        rows(tmp_path, gzip.compress(bytes(1 << 26), compresslevel=1))
