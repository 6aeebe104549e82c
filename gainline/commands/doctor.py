"""`gainline doctor`: checks a set-up before kickoff, and names the mend for each fault."""

import asyncio
import json
from argparse import Namespace
from pathlib import Path

from gainline.console import printable
from gainline.loop import run_loop
from models.bundle import load_models
from models.errors import UserError
from streams.doctor.broker import check_broker
from streams.doctor.findings import Finding, Findings
from streams.doctor.store import check_store
from streams.http import FetchError, fetch, new_session
from streams.mqtt_client import Broker


def run(options: Namespace) -> None:
    findings = run_loop(_examine(options))
    if options.json:
        print(json.dumps([finding._asdict() for finding in findings]))
    else:
        for level, check, detail, mend in findings:
            print(printable(f"{level:<5} {check}: {detail}"))
            if mend:
                print(printable(f"      mend: {mend}"))
    if any(finding.level == "fail" for finding in findings):
        raise SystemExit(1)


async def _examine(options: Namespace) -> list[Finding]:
    parts = await asyncio.gather(
        check_broker(Broker.from_url(options.mqtt)),
        check_store(options.redis),
        _check_gateway(options.gateway),
    )
    return [finding for part in [*parts, _check_models(options.models)] for finding in part]


def _check_models(folder: Path | None) -> Findings:
    found = Findings()
    try:
        found.ok("models", f"{load_models(folder).id} load and run")
    except UserError as error:
        found.fail("models", str(error), "train them again, or leave out --models")
    return found


async def _check_gateway(url: str | None) -> Findings:
    found = Findings()
    if url:
        try:
            async with new_session() as session:
                await fetch(session, f"{url.rstrip('/')}/healthz")
            found.ok("gateway", "it is healthy")
        except FetchError as error:
            found.fail("gateway", str(error), "start `gainline serve`, or read its log")
    return found
