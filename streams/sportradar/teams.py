"""Which side, and which league, Sportradar's names for a team stand for."""

from engine.events import Side
from models.teams import franchise
from streams.sportradar.shapes import Summary, Team

_NFL_TEAMS = frozenset(
    {
        *("ARI Cardinals", "ATL Falcons", "BAL Ravens", "BUF Bills", "CAR Panthers", "CHI Bears"),
        *("CIN Bengals", "CLE Browns", "DAL Cowboys", "DEN Broncos", "DET Lions", "GB Packers"),
        *("HOU Texans", "IND Colts", "JAX Jaguars", "KC Chiefs", "LA Rams", "LAC Chargers"),
        *("LV Raiders", "MIA Dolphins", "MIN Vikings", "NE Patriots", "NO Saints", "NYG Giants"),
        *("NYJ Jets", "PHI Eagles", "PIT Steelers", "SEA Seahawks"),
        *("SF 49ers", "TB Buccaneers", "TEN Titans", "WAS Commanders"),
    }
)


def league_of(summary: Summary) -> str:
    """A document does not name its league."""
    teams = (f"{_alias(team.alias)} {team.name}" for team in (summary.home, summary.away))
    return "cfb" if _NFL_TEAMS.isdisjoint(teams) else "nfl"


def side_of(team: Team | None, summary: Summary) -> Side | None:
    if team is None:
        return None
    if team.id and summary.home.id and summary.away.id:
        return _only(team.id == summary.home.id, team.id == summary.away.id)
    return side_named(team.alias or "", summary)


def side_named(name: str, summary: Summary) -> Side | None:
    """By code, place or nickname. None if it fits neither side, or both."""

    def fits(team: Team) -> bool:
        names = (team.alias, team.market, team.name, f"{team.market} {team.name}")
        return _alias(name) in map(_alias, filter(None, names))

    return _only(fits(summary.home), fits(summary.away))


def _only(home: bool, away: bool) -> Side | None:
    return None if home == away else "home" if home else "away"


def _alias(code: str | None) -> str:
    # Play text may spell a team the league's way.
    return franchise((code or "").strip(" ."))
