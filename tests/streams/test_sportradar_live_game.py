import copy
import json

import msgspec
import pytest

from engine.events import Deletion, GameInfo, Play
from streams.documents import DocumentError
from streams.sportradar.live_game import LiveGame
from streams.sportradar.shapes import Message
from tests.sportradar_server import bal_cin, document_with, entries_of, push_line, scoring_drives


class Game:
    def __init__(self, header):
        self.header, self.live = header, LiveGame("nfl", header["id"], pytest.fail)

    def rest(self, entries, status="inprogress", **fields):
        document = document_with(self.header, entries, status=status, **fields)
        return self.live.from_rest(json.dumps(document).encode(), 1)

    def push(self, entry, operation="update"):
        line = push_line(self.header["id"], entry, operation)
        return self.live.from_push(msgspec.json.decode(line, type=Message), 1)


@pytest.fixture
def game(data):
    return Game(bal_cin(data))


@pytest.fixture
def rows(game):
    return entries_of(game.header)[1:12]


def test_real_edits_are_sent_and_no_old_copy_undoes_them(data):
    header, early = scoring_drives(data, "2022w17_SF_LV_midgame_q1")
    late = scoring_drives(data, "2022w17_SF_LV_final_ot")[1][: len(early)]
    game = Game(header)
    first = {event.id: event for event in game.rest(early) if isinstance(event, Play)}
    edits = [event for entry in late for event in game.push(entry)]
    # The touchback's yard line went from 0 to 25, which is no news.
    assert first[early[0]["id"]].after.yards_to_goal == 75
    assert [edit.text != first[edit.id].text for edit in edits] == [True]
    assert [game.rest(early) for _ in range(40)] == [[]] * 40
    assert [game.push(entry) for entry in early] == [[]] * len(early)


def test_a_push_before_the_first_document_waits_and_is_kept(game, rows):
    assert game.push(rows[3]) == []
    sent = [event.id for event in game.rest(rows[:3]) if isinstance(event, Play)]
    assert sent == [row["id"] for row in rows[:4]]


def test_an_old_copy_deletes_no_new_play_and_revives_no_deleted_one(game, rows):
    game.rest(rows[:5])
    game.push(rows[5])
    assert [game.rest(rows[:5]) for _ in range(10)] == [[]] * 10
    assert isinstance(game.push({"id": rows[5]["id"]}, "delete")[0], Deletion)
    assert game.rest(rows[:6]) == game.push(rows[5]) == []


def test_a_missed_delete_is_made_up_by_three_responses(game, rows):
    game.rest(rows)
    responses = [game.rest(rows[:4] + rows[5:]) for _ in range(3)]
    assert [[event.id for event in events] for events in responses] == [[], [], [rows[4]["id"]]]


def test_a_final_is_taken_back_only_by_three_responses(game, rows):
    game.rest(rows, "complete")
    responses = [[event.status for event in game.rest(rows)] for _ in range(3)]
    assert responses == [[], [], ["in_progress"]]


def test_a_pushed_play_ends_a_delay(game, rows):
    assert game.rest(rows[:3], "delayed")[-1].status == "delayed"
    assert game.push(rows[3])[-1].status == "in_progress"
    assert game.rest(rows[:3], "delayed") == []


def test_another_games_response_is_refused(game, rows):
    with pytest.raises(DocumentError, match="another game"):
        game.rest(rows, id="other")


def test_a_cached_copy_does_not_undo_a_corrected_final(game, rows):
    def final(home_points):
        game.header["summary"]["home"]["points"] = home_points
        return [
            event.home_score
            for event in game.rest(rows, "closed")
            if not isinstance(event, Play | GameInfo)
        ]

    game.header = copy.deepcopy(game.header)
    assert [final(points) for points in (34, 36, 34, 36, 34, 34, 34)] == [
        [34],
        [36],
        [],
        [],
        [],
        [],
        [34],
    ]
