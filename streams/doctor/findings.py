"""What a check finds."""

from typing import Literal, NamedTuple

_LOOPBACK = ("localhost", "127.0.0.1", "::1", None)


class Finding(NamedTuple):
    # A failure loses or stops a game; a warning is a risk that may have been chosen.
    level: Literal["ok", "warn", "fail"]
    check: str
    detail: str
    mend: str | None = None


class Findings(list[Finding]):
    def ok(self, check: str, detail: str) -> None:
        self.append(Finding("ok", check, detail))

    def warn(self, check: str, detail: str, mend: str) -> None:
        self.append(Finding("warn", check, detail, mend))

    def fail(self, check: str, detail: str, mend: str) -> None:
        self.append(Finding("fail", check, detail, mend))

    def unreachable(self, server: str, error: Exception) -> None:
        said = str(error).lower()
        if "certificate" in said:
            mend = "add ?ssl_ca_certs=FILE to the URL, and use the host name on the certificate"
        elif any(word in said for word in ("auth", "password", "noperm", "permission")):
            mend = "put a user and password that may use Gainline's names in the URL"
        else:
            mend = "start it, or correct the URL's host, port and scheme (mqtts, rediss for TLS)"
        self.fail(server, str(error).removeprefix(f"{server}: "), mend)

    def exposure(self, server: str, host: str | None, has_tls: bool, has_login: bool) -> None:
        if host not in _LOOPBACK and not has_login:
            self.warn(f"{server} access", "anyone who reaches it can write", "require a password")
        elif host not in _LOOPBACK and not has_tls:
            self.warn(f"{server} access", "the password travels in the clear", "use TLS")
