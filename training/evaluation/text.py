"""An evaluation's scores as lines to read."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby

from training.evaluation.estimates import FEWEST_GAMES_FOR_AN_ERROR, Scores

LEAGUE_NAMES = {"nfl": "NFL", "cfb": "College", "nrl": "NRL"}
_REASONS = {
    "other_season": "of another season",
    "no_final_score": "with no final score",
    "no_plays": "with no plays",
    "no_season": "with no stated season",
    "unreadable": "with no usable play-by-play",
    "repeated": "already scored from another file",
}
_LABELS = {
    "late_and_close": "last 5 min, within 8",
    "clear": "go or not by over 2 points",
    "standard_error": "std error",
    "calibration_error": "calibration",
    "logistic_log_loss": "logistic",
    "mean_momentum_set": "momentum.set",
    "interval": "95% interval",
    "brier": "Brier",
}
_TITLES = {
    "win_probability": "Win probability",
    "without_prior": "With no prior, and no teams",
    "overtime": "Overtime: home, away or tie",
    "next_score": "Next score in the half",
    "expected_points": "Expected points",
    "margin_interval": "Final margin, 10-90% interval",
    "effectively_over": "Called effectively over",
    "ex_try_set": "exTrySet",
    "metres": "Metres of a carry",
    "kickoffs": "Kickoffs, for the receivers",
    "fourth_downs": "Fourth downs",
}
_COUNTS = {
    "games_without_spread": "with no spread",
    "games_without_prior": "with no prior",
    "games_simulated": "simulated",
    "games_whose_score_falls": "whose score falls",
    "games_tied": "tied",
}
_SIGNED = ("difference", "interval", "points_added", "mean_momentum_set")
_LACKS = ("peer_lacks", "model_lacks")


def lines(result: Scores) -> Iterator[str]:
    yield f"Models {result['models']}. {left_out(result['left_out'])}"
    yield (
        f"Errors are clustered by game, and need {FEWEST_GAMES_FOR_AN_ERROR} games. "
        "A difference below zero favours the model."
    )
    if result["shared_snaps"]:
        yield "Win probability is paired only at the snaps that all peers have."
    for league, scores in result["leagues"].items():
        yield ""
        yield from _about(league, scores)
        for name, title in _TITLES.items():
            yield from _table(title, _groups(scores.get(name, {})))
        for peer, forecasts in scores["peers"].items():
            yield from _against(peer, forecasts)


def left_out(counts: Mapping[str, int]) -> str:
    reasons = [f"{count:,} {_REASONS[reason]}" for reason, count in counts.items()]
    return f"Games left out: {', '.join(reasons) or 'none'}."


def in_sample(scores: Scores) -> str:
    trained = f"the model's training seasons ({season_spans(scores['trained_on_seasons'])})"
    if count := scores["games_in_sample"]:
        share = f"{count:,} of {scores['games']:,} games"
        return f"IN SAMPLE: {share} are from {trained}, so these scores flatter it."
    return f"Out of sample: no game is from {trained}."


def season_spans(seasons: Iterable[int]) -> str:
    runs = groupby(enumerate(sorted(seasons)), lambda each: each[1] - each[0])
    spans = ([season for _, season in run] for _, run in runs)
    return ", ".join(f"{span[0]}-{span[-1]}" if span[1:] else str(span[0]) for span in spans)


def label(name: str) -> str:
    return _LABELS.get(name, name.replace("_", " "))


def _about(league: str, scores: Scores) -> Iterator[str]:
    counts = (f"{scores[name]:,} {words}" for name, words in _COUNTS.items() if name in scores)
    yield (
        f"{LEAGUE_NAMES[league]}, {season_spans(scores['seasons'])}. Games scored: "
        f"{scores['games']:,} ({', '.join(counts)})."
    )
    if scores.get("tackles_trained_on") == "simulated":
        yield "The per-tackle outputs were trained on simulated sets."
    yield in_sample(scores)


def _against(peer: str, forecasts: Scores) -> Iterator[str]:
    for name, scores in forecasts.items():
        yield ""
        yield (
            f"{_TITLES[name]} against {peer}. Snaps that the peer lacks: "
            f"{scores['peer_lacks']:,}; that the model lacks: {scores['model_lacks']:,}."
        )
        groups = _groups({key: value for key, value in scores.items() if key not in _LACKS})
        measures = [key for key, value in groups["all"].items() if isinstance(value, dict)]
        if not measures:
            yield from _table("go or not", groups, spaced=False)
        for measure in measures:
            rows = {group: {"rows": s["rows"]} | s[measure] for group, s in groups.items()}
            yield from _table(label(measure), rows, spaced=False)


def _groups(scores: Scores) -> Mapping[str, Scores]:
    return {"all": scores} if "rows" in scores else scores


def _table(title: str, groups: Mapping[str, Scores], spaced: bool = True) -> Iterator[str]:
    if not (groups := {name: scores for name, scores in groups.items() if scores["rows"]}):
        return
    columns = list(next(iter(groups.values())))
    cells = [[title if spaced else f"  {title}", *map(label, columns)]] + [
        [f"{'  ' if spaced else '    '}{label(name)}", *(_cell(c, scores[c]) for c in columns)]
        for name, scores in groups.items()
    ]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    yield from [""] * spaced
    for first, *rest in cells:
        yield "  ".join([first.ljust(max(widths[0], 30)), *map(str.rjust, rest, widths[1:])])


def _cell(column: str, value: float | Sequence[float] | None) -> str:
    if value is None:
        return "-"
    if isinstance(value, Sequence):
        return (" " if column == "by_tenth" else " to ").join(_cell(column, end) for end in value)
    if isinstance(value, int):
        return f"{value:,}"
    return f"{value:+.4f}" if column in _SIGNED else f"{value:.4f}"
