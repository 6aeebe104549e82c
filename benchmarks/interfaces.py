"""Times each command on an input and on ten times as much.

    python benchmarks/interfaces.py DATA_FOLDER [WORD...]

The words pick rows by name. Times are CPU seconds of the command and its children, start-up
included, so a growth of ten or less means that nothing grows faster than its input.
"""

import random
import resource
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

GAINLINE = [sys.executable, "-m", "gainline"]


def cpu_s(arguments):
    def used_s():
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    before_s = used_s()
    done = subprocess.run(
        [*GAINLINE, *map(str, arguments)], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
    )
    assert done.returncode == 0, done.stderr[-500:]
    return used_s() - before_s


def rows(data, folder):
    """By name: what the small input is, and the command's arguments at `n` times that."""
    out, season = folder / "out.parquet", data / "nfl/pbp/pbp_2023.parquet"

    def first_games(path, column, count):
        table, part = pl.read_parquet(path), folder / f"{path.stem}-{count}.parquet"
        games = table[column].unique(maintain_order=True)[:count]
        table.filter(pl.col(column).is_in(games.to_list())).write_parquet(part)
        return part

    def games(count):
        return first_games(season, "game_id", count)

    def files(pattern, count):
        return sorted(data.glob(pattern))[-count:]

    def recording(count):
        path = folder / f"{count}.jsonl"
        path.write_bytes(subprocess.check_output([*GAINLINE, "convert", games(count)]))
        return path

    def situations(count):
        rng, path = random.Random(count), folder / f"{count}.csv"
        ranges = (1, 4), (1, 10), (10, 99), (1, 4)
        lines = (",".join(str(rng.randint(*each)) for each in ranges) for _ in range(count))
        path.write_text("\n".join(["down,distance,yards_to_goal,period", *lines]))
        return path

    def seasons(first, count):
        return "--season", f"{first}-{first + count - 1}"

    tracking = data / "punts/bdb2022/tracking2020_punts.parquet"
    cfbfastr = data / "college/cfbfastR/pbp_2023_week1.parquet"
    box_scores = data / "nfl/nfl_team_stats_2002-2023.csv.gz"
    efficiency = files("college/skripnikov/IMPUTED_EFFICIENCY_*", 2)
    quick_fit = "--out", folder, "--effort", 0.01
    return {
        "convert nflverse": ("a season", lambda n: ["convert", *files("nfl/pbp/*", n)]),
        "convert ESPN": ("6 games", lambda n: ["convert", *files("nfl/espn/summary/*", 6 * n)]),
        "convert cfbfastR": (
            "5 games",
            lambda n: ["convert", first_games(cfbfastr, "game_id", 5 * n)],
        ),
        "convert Champion Data": (
            "a season",
            lambda n: ["convert", *files("rugby/championdata/*.gz", n)],
        ),
        "convert tracking": (
            "10 games",
            lambda n: ["convert", first_games(tracking, "gameId", 10 * n)],
        ),
        "convert a recording": ("28 games", lambda n: ["convert", recording(28 * n)]),
        "replay --json": ("10 games", lambda n: ["replay", games(10 * n), "--json"]),
        "replay --out": ("10 games", lambda n: ["replay", games(10 * n), "--out", out]),
        "replay --report": (
            "3 games",
            lambda n: ["replay", games(3 * n), "--report", folder / "report.html"],
        ),
        "predict": ("2,000 rows", lambda n: ["predict", situations(2000 * n)]),
        "evaluate": ("10 games", lambda n: ["evaluate", games(10 * n)]),
        "ratings": (
            "a season",
            lambda n: ["ratings", *files("nfl/pbp/*", n), "--method", "massey"],
        ),
        "analyze rush-pass": (
            "2 seasons",
            lambda n: ["analyze", "rush-pass", box_scores, *seasons(2002, 2 * n)],
        ),
        "analyze complementary": (
            "a season",
            lambda n: ["analyze", "complementary", *efficiency, *seasons(2009, n)],
        ),
        "analyze runs": ("a season", lambda n: ["analyze", "runs", *files("nfl/pbp/*", n)]),
        "train football": ("28 games", lambda n: ["train", "football", games(28 * n), *quick_fit]),
        "analyze fourth-down": (None, lambda n: ["analyze", "fourth-down"]),
        "analyze punts": (None, lambda n: ["analyze", "punts", "--data", data]),
        "analyze rugby-dvoa": (None, lambda n: ["analyze", "rugby-dvoa", "nrl-season"]),
    }


def main(data, *words):
    with TemporaryDirectory() as scratch:
        for name, (small, arguments) in rows(Path(data), Path(scratch)).items():
            if words and not any(word in name for word in words):
                continue
            small_s = cpu_s(arguments(1))
            line = f"{name:<24}{small or 'its one input':<15}{small_s:6.1f} s"
            if small:
                large_s = cpu_s(arguments(10))
                line += f"   ten times that {large_s:6.1f} s   growth {large_s / small_s:4.1f}"
            print(line, flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
