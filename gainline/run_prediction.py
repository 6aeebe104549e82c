"""`gainline predict run`: one state's skew-t parameters and whole distribution."""

from argparse import Namespace

from engine.updates import RunForecast
from engine.wire import encode
from gainline import wording
from gainline.console import note
from gainline.situations import Situation, situation_step
from models.errors import UserError
from models.run_forecast import RunModel, Shift, club
from models.run_paper import PAPER_SHIFTS


def print_run(situation: Situation, model: RunModel, options: Namespace) -> None:
    if situation.phase != "scrimmage":
        raise UserError(f"there is no run forecast for a {situation.phase}")
    ball, by_paper = situation_step(situation)[0].after.ball, options.coefficients == "paper"
    shift = None if options.team is None else _shift(options.team, situation, model, by_paper)
    state = ball.down, ball.distance, ball.yards_to_goal, shift
    curve = model.paper_curve(*state) if by_paper else model.curve(*state)
    forecast = curve.forecast(ball.distance) if by_paper else model.forecast(*state)
    parameters = {name: round(value, 4) for name, value in curve.parameters._asdict().items()}
    if not options.json:
        print(", ".join(f"{name} {value:g}" for name, value in parameters.items()))
        print(
            wording.yards(RunForecast(play=None, period=None, clock_s=None, **forecast._asdict()))
        )
        return
    yards, chances = curve.distribution()
    result = {
        **parameters,
        "coefficients": options.coefficients or "fitted",
        "fitted_to": "team" if shift else "league",
        "team": ball.attacker,
        "club": club(options.team) if shift else None,
        **forecast._asdict(),
        "distribution": {"yards": list(yards), "chance": chances.tolist()},
    }
    print(encode(result).decode())


def _shift(name: str, situation: Situation, model: RunModel, by_paper: bool) -> Shift | None:
    if situation.league != "nfl":
        raise UserError("--team is for the NFL: colleges have the league's run forecast")
    known = sorted({*PAPER_SHIFTS, *(() if by_paper else (team for team, _ in model.shifts))})
    if (team := club(name)) not in known:
        raise UserError(f"--team {name[:40]!r} is none of {' '.join(known)}")
    if by_paper:
        return PAPER_SHIFTS[team]
    if (shift := model.shift_of(team, situation.season)) is None:
        note(f"this is the league's forecast: the model has no {team} for {situation.season}")
    return shift
