"""Who may see and who may operate, and which names the gateway answers to."""

import hmac
import ipaddress
import os
import secrets
import socket
from collections.abc import Iterable
from enum import IntEnum
from pathlib import Path
from typing import NamedTuple

import msgspec
from platformdirs import user_state_path
from yarl import URL

from models.errors import UserError
from streams.whole_file import write_whole

TOKENS_FORMAT = 1
_TOKEN_VARIABLES = ("GAINLINE_OPERATOR_TOKEN", "GAINLINE_VIEWER_TOKEN")
_SHORTEST_TOKEN = 16


class Role(IntEnum):
    NOBODY = 0
    VIEWER = 1
    OPERATOR = 2


class Tokens(msgspec.Struct):
    operator: str
    viewer: str
    format: int = TOKENS_FORMAT


class Access(NamedTuple):
    # Without them, whoever can connect may operate: that is for loopback alone.
    tokens: Tokens | None
    # Besides any address in figures, which no other site's name can be rebound to.
    host_names: frozenset[str]
    # Where tablets reach it, if the operator has said.
    public_url: str | None = None

    def role(self, offered: Iterable[str]) -> Role:
        if self.tokens is None:
            return Role.OPERATOR
        known = {Role.OPERATOR: self.tokens.operator, Role.VIEWER: self.tokens.viewer}
        return max(
            (
                role
                for each in offered
                for role, token in known.items()
                if hmac.compare_digest(each.encode(errors="replace"), token.encode())
            ),
            default=Role.NOBODY,
        )

    def answers_to(self, host: str) -> bool:
        return host in self.host_names or _address(host) is not None


def is_loopback(host: str) -> bool:
    address = _address(host)
    return host == "localhost" or bool(address and address.is_loopback)


def network_name() -> str:
    """What this machine is called on a network with no name server."""
    return f"{socket.gethostname().partition('.')[0].lower()}.local"


def access_for(host: str, public_url: URL | None) -> Access:
    """A public URL means that something passes outside requests on, even to loopback."""
    is_open = not is_loopback(host) or public_url is not None
    names = {"localhost"}
    if is_open:
        names |= {host.lower(), socket.gethostname().lower(), network_name()}
    if public_url and public_url.raw_host:
        names.add(public_url.raw_host)
    tokens = _given_tokens() or (_own_tokens(tokens_path()) if is_open else None)
    return Access(tokens, frozenset(names), str(public_url) if public_url else None)


def tokens_path() -> Path:
    return user_state_path("gainline") / "tokens.json"


def _given_tokens() -> Tokens | None:
    operator, viewer = (os.environ.get(name, "") for name in _TOKEN_VARIABLES)
    if not (operator or viewer):
        return None
    for name, token in zip(_TOKEN_VARIABLES, (operator, viewer), strict=True):
        if len(token) < _SHORTEST_TOKEN or not (token.isascii() and token.isprintable()):
            raise UserError(f"${name} must be {_SHORTEST_TOKEN} or more ASCII characters")
    if operator == viewer:
        raise UserError("the operator's and the viewers' tokens must differ")
    return Tokens(operator, viewer)


def _own_tokens(path: Path) -> Tokens:
    """They are kept, so that tablets stay paired over a restart."""
    try:
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            made = Tokens(secrets.token_urlsafe(24), secrets.token_urlsafe(24))
            write_whole(path, msgspec.json.encode(made), mode=0o600)
        tokens = msgspec.json.decode(path.read_bytes(), type=Tokens)
    except (OSError, msgspec.DecodeError) as error:
        raise UserError(
            f"cannot keep tokens in {path} ({error}): set ${' and $'.join(_TOKEN_VARIABLES)}"
        ) from error
    if (
        tokens.format != TOKENS_FORMAT
        or min(map(len, (tokens.operator, tokens.viewer))) < _SHORTEST_TOKEN
    ):
        raise UserError(f"{path} holds no usable tokens: delete it, and new ones are made")
    return tokens


def _address(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(host)
    except ValueError:
        return None
