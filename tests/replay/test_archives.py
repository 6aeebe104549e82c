import bz2
import gzip
import io
import lzma
import tarfile
import zipfile

import pytest

from replay import archives
from replay.files import InputError
from replay.sources import read_documents, read_scripts

HEADER = (
    "game_id,play_id,home_team,away_team,posteam,play_type,qtr,quarter_seconds_remaining,"
    "down,ydstogo,yardline_100,posteam_score,defteam_score\n"
)


def game(name):
    return f"{HEADER}2024_{name},1,KC,NE,KC,run,1,890,1,10,75,0,0\n".encode()


def zipped(members):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def tarred(members):
    with tarfile.open(fileobj=(buffer := io.BytesIO()), mode="w") as archive:
        for name, content in members.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))
    return buffer.getvalue()


def read(path, content=None):
    if content is not None:
        path.write_bytes(content)
    problems = []
    return [each.key.game for each in read_documents([path], problems.append)], problems


@pytest.mark.parametrize("pack", [zipped, tarred])
@pytest.mark.parametrize("compress", [bytes, gzip.compress, lzma.compress, bz2.compress])
def test_games_are_found_at_any_depth_under_any_name(tmp_path, pack, compress):
    members = {"./a": game("A"), "x/b.txt": gzip.compress(gzip.compress(game("B")))}
    members["../c"] = zipped({"c": game("C")})
    assert read(tmp_path / "f", compress(pack(members))) == (["2024_A", "2024_B", "2024_C"], [])
    assert [path.name for path in tmp_path.iterdir()] == ["f"]


def test_other_files_are_passed_over_in_one_note(tmp_path):
    (tmp_path / "week").mkdir()
    (tmp_path / "week/loop").symlink_to(tmp_path)
    (tmp_path / "week/a.csv").write_bytes(game("A"))
    (tmp_path / ".hidden.csv").write_bytes(game("H"))
    (tmp_path / "README").write_text("Games, games, games\n")
    others = {"__MACOSX/b": game("M"), "empty": b"", "logo": bytes(200_000), "n.json": b"{}"}
    (tmp_path / "z.zip").write_bytes(zipped(others | {"b": game("B")}))
    games, [note] = read(tmp_path)
    assert games == ["2024_A", "2024_B"]
    assert note.endswith(".hidden.csv, README, b and 3 more")


def test_a_bad_member_costs_only_itself(tmp_path):
    members = {"cut": gzip.compress(game("X"))[:-9], "slim": game("Y").replace(b"qtr", b"q")}
    games, (cut, slim) = read(tmp_path / "f", tarred(members | {"a": game("A")}))
    assert games == ["2024_A"]
    assert "cannot read" in cut
    assert "f/slim lacks columns" in slim


def test_an_archive_that_breaks_off_keeps_what_it_gave(tmp_path):
    whole = tarred({"a": game("A"), "b": game("B") * 2000})
    games, problems = read(tmp_path / "f", whole[:100_000])
    assert games == ["2024_A"]
    assert "cannot read" in problems[0]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (gzip.compress(b"Notes on the season\n"), "no header row"),
        (b"name,age\nA,1\n", "is not play-by-play"),
        (b'{"a": 1}', "is JSON, but not"),
        (zipped({"[Content_Types].xml": b"<a/>"}), "CSV UTF-8"),
        (zipped({"a": game("A")})[:-30], "cannot read"),
        (zipped({"README": b"hello"}), "there is no game"),
        (b"\x28\xb5\x2f\xfd....", "zstd"),
    ],
)
def test_a_named_file_that_cannot_be_used_is_an_error(tmp_path, content, cause):
    (tmp_path / "f").write_bytes(content)
    with pytest.raises(InputError, match=cause):
        read_scripts([tmp_path / "f"], [], [], lambda problem: None)


@pytest.mark.parametrize(
    ("limit", "value"), [("MAX_MEMBERS", 2), ("MAX_UNPACKED_BYTES", 5000), ("MAX_NESTING", 0)]
)
def test_an_archive_past_a_limit_is_refused(tmp_path, monkeypatch, limit, value):
    monkeypatch.setattr(archives, limit, value)
    with pytest.raises(InputError, match="limit"):
        read(tmp_path / "f", gzip.compress(tarred({name: game(name) for name in "ABC"})))


def test_vendors_documents_are_found_and_chosen_by_id(data, tmp_path):
    names = ["espn/ncaaf_2019_BAY_TCU_3ot_summary_final", "sportradar/nfl_2018_BAL_CIN_final_pbp"]
    path = tmp_path / "f"
    path.write_bytes(zipped({n: (data / f"feeds/{n}.json.gz").read_bytes() for n in names}))
    games = read_documents([path], pytest.fail)
    finals = [(g.key.league, g.status.home_score, g.status.away_score) for g in games]
    assert finals == [("cfb", 23, 29), ("nfl", 34, 23)]
    [script] = read_scripts([path], [], ["401112081"], pytest.fail)
    assert script.games == [("cfb", "401112081")]
