"""Training rows: a scene, and what followed it. What a feed does not tell is `NO_LABEL`."""

from collections.abc import Iterator
from typing import NamedTuple

from engine.events import Side, opponent
from engine.rugby.events import KICKS, MARKERS
from engine.rugby.rules import HALVES
from engine.rugby.scenes import contest_of, tackle_scene
from engine.rugby.state import MatchStep
from models.rugby.grids import NEXT_SCORES, metres_index
from models.rugby.scenes import (
    CHOICES,
    FIELD_LENGTH_M,
    HORIZON_S,
    LAST_TACKLE,
    TRY_POINTS,
    MatchScene,
    TackleScene,
)
from training.rugby.matches import Match

NO_LABEL = -1


class MatchExample(NamedTuple):
    scene: MatchScene
    # Until the end of the second half, and without a conversion that was to come.
    own_points: int
    other_points: int


class TackleExample(NamedTuple):
    scene: TackleScene
    # Positions in `NEXT_SCORES`, `METRES` and `CHOICES`.
    next_score: int
    metres: int
    choice: int
    # 1 if the play was a carry with known metres.
    carried: int
    # Points for the attack in the rest of this set, a try's conversion included.
    set_points: int

    @property
    def try_in_set(self) -> bool:
        return self.next_score <= NEXT_SCORES.index("try_in_set")


def match_examples(match: Match, prior: float | None) -> Iterator[MatchExample]:
    """One for each minute of the two halves, from the home side."""
    steps = [step for step in match.steps if step.after.period <= HALVES]
    end = settled = steps[-1].after
    for step in reversed(steps):
        state = step.after
        settled = settled if state.converting else state
        if step.play and step.play.kind == "clock":
            own, other = end.home_score - settled.home_score, end.away_score - settled.away_score
            scene = contest_of(state, match.setup, prior).match._replace(lead=settled.lead("home"))
            if min(own, other) >= 0:
                yield MatchExample(scene, own, other)


def mirrored(example: MatchExample) -> MatchExample:
    """The same minute from the other side."""
    return MatchExample(example.scene.mirrored(), example.other_points, example.own_points)


def tackle_examples(match: Match) -> Iterator[TackleExample]:
    """One for each play-the-ball."""
    steps = [step for step in match.steps if step.play and step.play.kind not in MARKERS]
    tells_kicks = any(step.play.kind in KICKS for step in steps if step.play)
    scores = [at for at, step in enumerate(steps) if _scorer(step)]
    upcoming = 0
    for at, step in enumerate(steps):
        while upcoming < len(scores) and scores[upcoming] <= at:
            upcoming += 1
        state, scene = step.after, tackle_scene(step.after, match.setup)
        if not (scene and state.set and state.ball) or state.ball.restart or state.ball.kick:
            continue
        then = steps[at + 1] if at + 1 < len(steps) else None
        next_score, set_points = "none", 0
        if upcoming < len(scores):
            next_score, set_points = _next_score(
                steps[at : scores[upcoming] + 2], scores[upcoming] - at
            )
        kick = then.after.ball.kick if then and then.after.ball else None
        metres = then.metres if then else None
        last = scene.tackle == LAST_TACKLE
        if last and tells_kicks and not kick and next_score == "try_on_play":
            metres = FIELD_LENGTH_M - scene.x
        elif last and tells_kicks and then and then.play and then.play.kind == "handover":
            # The other side takes it where the carry ended, and faces the other way.
            taken = steps[at + 2].after.ball if at + 2 < len(steps) else None
            metres = FIELD_LENGTH_M - taken.x - scene.x if taken and not taken.tackle else None
        chose = tells_kicks and then and then.play and then.play.kind != "field_goal"
        yield TackleExample(
            scene,
            NEXT_SCORES.index(next_score),
            NO_LABEL
            if metres is None
            else metres_index(metres, scene.x, next_score == "try_on_play"),
            CHOICES.index(kick or "run") if chose else NO_LABEL,
            int(metres is not None),
            set_points,
        )


def _scorer(step: MatchStep) -> tuple[Side, int] | None:
    points = step.after.lead("home") - step.before.lead("home")
    if not points or step.before.converting:
        return None
    return ("home", points) if points > 0 else ("away", -points)


def _next_score(steps: list[MatchStep], scoring_at: int) -> tuple[str, int]:
    """From a play-the-ball, which is first, to the step after the next score."""
    now, scoring = steps[0].after, steps[scoring_at]
    scorer = _scorer(scoring)
    assert scorer is not None
    assert now.set is not None
    (side, points), then = scorer, scoring.after
    if then.period != now.period or then.elapsed_s - now.elapsed_s > HORIZON_S:
        return "none", 0
    kind = "try" if points >= TRY_POINTS else "goal" if points > 1 else "field_goal"
    if side == opponent(now.set.team):
        return f"{kind}_against", 0
    between = [step.play.kind for step in steps[1:scoring_at] if step.play]
    in_set = then.set is not None and then.set.number == now.set.number
    if kind != "try":
        return kind, points * in_set
    if not in_set:
        return "try_later", 0
    converted = steps[-1].after if then.converting and not _scorer(steps[-1]) else then
    points = converted.lead(side) - now.lead(side)
    return "try_in_set" if "tackle" in between else "try_on_play", points
