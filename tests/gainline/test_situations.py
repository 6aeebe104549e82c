import msgspec
import pytest

from gainline.situations import parse_situation

FULL_WIDTH = {code: code + 0xFEE0 for code in range(ord("A"), ord("z") + 1)}
WORDS = {"phase": "Try", "league": "CFB", "possession": "away", "opening_receiver": "Home"}


def test_words_in_full_width_letters_read_as_plain_ones():
    seen = parse_situation({name: word.translate(FULL_WIDTH) for name, word in WORDS.items()})
    assert [getattr(seen, name) for name in WORDS] == ["try", "cfb", "away", "home"]


@pytest.mark.parametrize(
    ("name", "choices"),
    [
        ("phase", "scrimmage or kickoff or try or toss"),
        ("league", "nfl or cfb"),
        ("possession", "home or away"),
        ("opening_receiver", "home or away"),
    ],
)
def test_an_unknown_word_is_refused_with_the_choices(name, choices):
    with pytest.raises(msgspec.ValidationError, match=f"`{name}` is 'home.': write {choices}"):
        parse_situation(WORDS | {name: "home."})


def test_a_row_with_no_down_and_no_phase_points_to_the_phase():
    with pytest.raises(msgspec.ValidationError, match="`down` is blank, and `phase` is not"):
        parse_situation({"down": None, "distance": None, "yards_to_goal": 65})
