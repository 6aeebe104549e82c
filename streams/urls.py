"""What the URLs of both servers share. One may hold a password, so no error repeats it."""

import ssl
from urllib.parse import parse_qsl, urlsplit

from models.errors import UserError

# redis-py's names, so that one spelling serves both servers.
_TLS_FILES = ("ssl_ca_certs", "ssl_certfile", "ssl_keyfile")


def check_url(url: str, malformed: str) -> None:
    try:
        parts = urlsplit(url)
    except ValueError:
        raise UserError(malformed) from None
    # Otherwise the start of such a password would be taken for the host, and logged.
    if parts.netloc and "@" in parts.path + parts.query + parts.fragment:
        raise UserError(f"{malformed}; in a password, write / ? # as %2F %3F %23")
    if _tls_files(url):
        if parts.scheme not in ("mqtts", "rediss"):
            raise UserError("a URL names certificates but no TLS: use mqtts:// or rediss://")
        tls_context(url)


def tls_context(url: str) -> ssl.SSLContext:
    """Checks the server's certificate and name, against the system's authorities by default."""
    files = _tls_files(url)
    try:
        context = ssl.create_default_context(cafile=files.get("ssl_ca_certs"))
        if "ssl_certfile" in files:
            context.load_cert_chain(files["ssl_certfile"], files.get("ssl_keyfile"), password="")
    except OSError as error:
        raise UserError(f"cannot use {', '.join(files.values())} for TLS: {error}") from None
    return context


def _tls_files(url: str) -> dict[str, str]:
    return {name: path for name, path in parse_qsl(urlsplit(url).query) if name in _TLS_FILES}
