"""The rules of alerts, from the shipped TOML file and a user's changes to it."""

import tomllib
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import msgspec

from engine.alerts.rules import AlertRules, LeagueRules
from engine.wire import LEAGUES
from models.errors import UserError

SHIPPED_RULES = Path(__file__).with_suffix(".toml")
MOST_BYTES = 64 * 1024
_KINDS = {field.name: field.type for field in msgspec.structs.fields(LeagueRules)}

Sections = dict[str, dict[str, Any]]


def load_alert_rules(path: Path | None = None) -> AlertRules:
    """The user's file overrides the shipped one, and in each a league's section the general one."""
    files = [_read(each) for each in (SHIPPED_RULES, path) if each]
    rules = {}
    for league in LEAGUES:
        layers = [layer for file in files for layer in (file, file.get(league, {}))]
        merged = {
            kind: {key: value for layer in layers for key, value in layer.get(kind, {}).items()}
            for kind in _KINDS
        }
        rules[league] = msgspec.convert(merged, LeagueRules)
    return rules


def _read(path: Path) -> Sections:
    try:
        with path.open("rb") as file:
            raw = file.read(MOST_BYTES + 1)
        if len(raw) > MOST_BYTES:
            raise ValueError(f"it is over the limit of {MOST_BYTES} bytes")
        # Windows editors begin a file with a byte order mark, and PowerShell writes UTF-16.
        text = raw.decode("utf-16" if raw[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig")
        return _checked(tomllib.loads(text), "", (*_KINDS, *LEAGUES))
    except OSError as error:
        raise UserError(f"--alerts {path}: {error.strerror}") from error
    except RecursionError as error:
        raise UserError(f"--alerts {path}: it is nested too deeply") from error
    except ValueError as error:
        raise UserError(f"--alerts {path}: {error}") from error


def _checked(sections: dict[str, Any], within: str, names: tuple[str, ...]) -> Sections:
    checked: Sections = {}
    for written, section in sections.items():
        if not isinstance(section, dict):
            raise ValueError(f"`{written[:64]}` must stand under a heading such as [{within}swing]")
        name = _known(written, names, f"there is no section [{within}{written[:64]}]")
        if name in checked:
            raise ValueError(f"[{within}{name}] is given twice")
        is_league = name in LEAGUES
        checked[name] = (
            _checked(section, f"{name}.", tuple(_KINDS))
            if is_league
            else _rule(section, within, name)
        )
    return checked


def _rule(section: dict[str, Any], within: str, kind: str) -> dict[str, Any]:
    types = {field.name: field.type for field in msgspec.structs.fields(_KINDS[kind])}
    rule, heading = {}, f"[{within}{kind}]"
    for written, value in section.items():
        key = _known(written, tuple(types), f"{heading} has no setting `{written[:64]}`")
        try:
            rule[key] = msgspec.convert(
                value.lower() if isinstance(value, str) else value, types[key]
            )
        except msgspec.ValidationError as error:
            hint = ": write info, notable or critical" * (key == "severity")
            raise ValueError(f"{heading} {key} = {str(value)[:64]}: {error}{hint}") from error
    return rule


def _known(written: str, names: tuple[str, ...], complaint: str) -> str:
    name = written.lower().replace("-", "_")
    if name in names:
        return name
    near = get_close_matches(name[:64], names, n=1)
    raise ValueError(
        f"{complaint}; {f'did you mean {near[0]}?' if near else 'use ' + ', '.join(names)}"
    )
