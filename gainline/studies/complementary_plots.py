"""The figures of the complementary study."""

from collections.abc import Iterator

import numpy as np
from matplotlib.figure import Figure

from gainline.console import printable
from gainline.studies.of_seasons import Findings, heading

_TEAMS_NAMED = 4


def figures(found: Findings) -> Iterator[tuple[str, Figure]]:
    for each in found["selection"]:
        yield f"selection_{each['response']}_{each['candidates']}", _selection(each, found)
    for each in found["shifts"]:
        yield f"shifts_{each['response']}_{each['adjustment']}", _shifts(each)
    if found["prediction"]:
        yield "prediction", _prediction(found)


def _words(name: str) -> str:
    return name.replace("_", " ")


def _selection(selection: Findings, found: Findings) -> Figure:
    features, seasons = selection["features"], len(found["seasons"])
    counts = np.array([list(row["seasons_chosen"].values()) for row in features])
    figure = Figure(figsize=(10, 2 + 0.26 * len(features)), layout="constrained")
    axes = figure.subplots()
    axes.imshow(counts, cmap="Blues", vmin=0, vmax=seasons, aspect="auto")
    for (row, column), count in np.ndenumerate(counts):
        ink = "white" if 2 * count > seasons else "black"
        axes.text(column, row, str(count), ha="center", va="center", color=ink, size=9)
    rules = [rule.replace("_", "\n").upper() for rule in features[0]["seasons_chosen"]]
    axes.set_xticks(range(len(rules)), rules, size=9)
    axes.set_yticks(range(len(features)), [_words(row["feature"]) for row in features])
    axes.set_ylabel("on the other side's possessions")
    figure.suptitle(
        f"Seasons that chose each of the {selection['candidates']} candidates for "
        f"{_words(selection['response'])}\n{heading(found)}"
    )
    return figure


def _shifts(shifts: Findings) -> Figure:
    figure = Figure(figsize=(11, 5.8), layout="constrained")
    for axes, side in zip(figure.subplots(1, 2), ("offence", "defence"), strict=True):
        teams = [team for team in shifts["teams"] if team["side"] == side]
        teams.sort(key=lambda team: -abs(team["rank"] - team["rank_before"]))
        axes.axline((1, 1), slope=1, color="grey", linewidth=0.8)
        places = np.array([(team["rank_before"], team["rank"]) for team in teams])
        axes.scatter(*places[_TEAMS_NAMED:].T, s=12, color="grey")
        for team, place in zip(teams[:_TEAMS_NAMED], places, strict=False):
            name = printable(team["team"])
            axes.scatter(*place, s=36, label=f"{name}: {place[0]} to {place[1]}")
        axes.set(title=side.title(), xlabel="rank by schedule and home", ylabel="adjusted rank")
        axes.legend(loc="upper left")
    figure.suptitle(
        f"Ranks for {_words(shifts['response'])} in {shifts['season'] or 'the season'}, "
        f"with the {shifts['adjustment']} adjustment"
    )
    return figure


def _prediction(found: Findings) -> Figure:
    rows = found["prediction"]
    figure = Figure(figsize=(9, 3.6), layout="constrained")
    axes = figure.subplots()
    axes.axvline(0, color="grey", linewidth=0.8)
    changes = [row["rmse_change"] for row in rows]
    errors = [2 * (row["standard_error"] or 0) for row in rows]
    axes.errorbar(changes, [row["ratings"] for row in rows], xerr=errors, fmt="o", capsize=4)
    axes.set_xlabel("change in the margin's RMSE, ± 2 standard errors. Lower is better")
    axes.invert_yaxis()
    figure.suptitle(f"Forecasts of {rows[0]['games']:,} later games: {heading(found)}")
    return figure
