import random

import pytest
from msgspec.structs import replace

from engine.events import Deletion, GameStatus, Play
from streams.differ import RESPONSES_TO_DELETE, RESPONSES_TO_DELETE_MANY, GameDiffer
from streams.documents import GameDocument
from tests.games import KEY, Subscriber, super_bowl, timeline

PLAYING = GameStatus(revision=0, status="in_progress")
GAME = super_bowl()
PLAYS = GAME.plays[:20]
EDITED = [*PLAYS[:10], replace(PLAYS[10], yards=77), *PLAYS[11:]]


def view(plays, status=PLAYING, info=GAME.info):
    return GameDocument(KEY, info, plays, status)


def having_seen(*documents):
    differ = GameDiffer()
    for document in documents:
        differ.from_document(document, 100)
    return differ


def responses_until_news(differ, document):
    for count in range(1, 100):
        if news := differ.from_document(document, 100):
            return count, [replace(event, revision=0) for event in news]
    return None


def test_only_changes_are_sent_and_revisions_rise_though_the_clock_goes_back():
    differ = having_seen(view(PLAYS))
    assert differ.from_document(view(PLAYS), 101) == []
    [edit] = differ.from_document(view(EDITED), 50)
    assert (edit.yards, edit.backfill) == (77, False)
    assert edit.revision > 100


@pytest.mark.parametrize("seen_before", [[], [view([])], [view(PLAYS)]])
def test_a_late_join_or_a_catch_up_airs_only_the_present(models, seen_before):
    differ, subscriber = GameDiffer(), Subscriber(models)
    for document in seen_before:
        subscriber.send(*differ.from_document(document, 100))
    updates = subscriber.send(*differ.from_document(view(GAME.plays[:120]), 200))
    assert {update["play"] for update in updates if update["current"]} == {GAME.plays[119].id}


def test_a_play_is_deleted_once_enough_responses_in_a_row_lack_it():
    differ = having_seen(view(PLAYS), view(PLAYS[1:]), view(PLAYS[1:]), view(PLAYS))
    deletion = Deletion(id=PLAYS[0].id, revision=0)
    assert responses_until_news(differ, view(PLAYS[1:])) == (RESPONSES_TO_DELETE, [deletion])


def test_a_lagging_cache_does_not_take_the_newest_play_off_air():
    count, _ = responses_until_news(having_seen(view(PLAYS)), view(PLAYS[:-1]))
    assert count == RESPONSES_TO_DELETE_MANY
    differ = having_seen(view(PLAYS), *[view(PLAYS[:-1])] * 5)
    _, news = responses_until_news(differ, view([*PLAYS[:-1], GAME.plays[20]]))
    assert news == [Deletion(id=PLAYS[-1].id, revision=0), GAME.plays[20]]


def test_a_hole_in_the_past_neither_holds_up_new_plays_nor_is_deleted_early():
    differ = having_seen(view(PLAYS))
    for end in range(21, 40):
        assert responses_until_news(differ, view(GAME.plays[8:end])) == (1, [GAME.plays[end - 1]])


def test_an_old_copy_that_was_never_seen_takes_no_points_away():
    def scoring(points, text=None):
        after = replace(PLAYS[-1].after, home_score=points)
        return view([*PLAYS[:-1], replace(PLAYS[-1], after=after, text=text)])

    assert responses_until_news(having_seen(scoring(7)), scoring(6))[0] == RESPONSES_TO_DELETE
    assert responses_until_news(having_seen(scoring(7)), scoring(0, "Play REVERSED."))[0] == 1


def test_a_new_play_does_not_wait_for_a_deletion():
    differ = having_seen(view(PLAYS))
    assert responses_until_news(differ, view(GAME.plays[1:21])) == (1, [GAME.plays[20]])


def test_many_plays_need_many_responses_and_no_response_empties_a_game():
    assert responses_until_news(having_seen(view(PLAYS)), view(PLAYS[:3]))[0] == 30
    assert responses_until_news(having_seen(view(PLAYS)), view([])) is None


def test_a_game_whose_plays_all_get_new_ids_never_holds_both_sets():
    renamed = [replace(play, id=f"n{play.id}") for play in PLAYS]
    count, news = responses_until_news(having_seen(view(PLAYS)), view(renamed))
    assert count == RESPONSES_TO_DELETE
    assert [type(event) for event in news] == [Deletion] * 20 + [Play] * 20


def test_an_edit_is_taken_back_only_by_responses_that_agree():
    differ = having_seen(view(PLAYS), view(EDITED))
    assert responses_until_news(differ, view(PLAYS)) == (RESPONSES_TO_DELETE, [PLAYS[10]])


def test_a_stale_copy_does_not_bring_back_a_deleted_play():
    differ = having_seen(view(PLAYS), *[view(PLAYS[1:])] * RESPONSES_TO_DELETE)
    assert differ.from_document(view(PLAYS), 101) == []


def test_a_final_is_taken_back_by_a_new_play_or_by_many_responses():
    ended = view(PLAYS, GAME.status)
    reopened = responses_until_news(having_seen(ended), view(PLAYS))
    assert reopened == (RESPONSES_TO_DELETE_MANY, [PLAYING])
    played_on = responses_until_news(having_seen(ended), view(GAME.plays[:21]))
    assert played_on == (1, [GAME.plays[20], PLAYING])


def test_a_final_score_is_corrected_at_once():
    corrected = replace(GAME.status, home_score=29)
    differ = having_seen(view(PLAYS, GAME.status))
    assert responses_until_news(differ, view(PLAYS, corrected)) == (1, [corrected])


def test_odds_that_vanish_are_kept():
    bare = view(PLAYS, info=replace(GAME.info, spread=None, total=None))
    assert responses_until_news(having_seen(view(PLAYS)), bare) is None


def test_a_resend_heals_a_loss_without_airing_the_past_and_is_otherwise_silent(models):
    differ = GameDiffer()
    whole = Subscriber(models, differ.from_document(view(PLAYS), 100))
    assert differ.resend_if_due(159) == []
    again = differ.resend_if_due(160)
    assert whole.send(*again) == []
    healed = Subscriber(models, again)
    assert timeline(healed.stream) == timeline(whole.stream)
    assert {update["play"] for update in healed.stream if update["current"]} == {PLAYS[-1].id}


@pytest.mark.parametrize("seed", range(20))
def test_a_stale_copy_between_fresh_ones_changes_nothing(seed):
    rng, differ, plays, seen = random.Random(seed), GameDiffer(), [], []
    for number, play in enumerate(GAME.plays[:40]):
        plays = [*plays, play]
        if rng.random() < 0.4:
            edited = rng.randrange(len(plays))
            plays[edited] = replace(plays[edited], text=f"edit {number}")
        seen.append(view(plays))
        assert differ.from_document(seen[-1], number)
        assert differ.from_document(rng.choice(seen), number) == []


def test_the_scoreboard_goes_on_air_only_while_the_plays_have_stalled():
    ahead = replace(PLAYING, home_score=14, away_score=17)
    differ = having_seen(view(PLAYS, ahead))
    assert responses_until_news(differ, view(PLAYS, ahead)) == (12, [ahead])
    assert responses_until_news(differ, view(GAME.plays[:21], ahead)) == (
        1,
        [GAME.plays[20], PLAYING],
    )
