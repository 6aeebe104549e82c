import asyncio
import gzip
import traceback
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

import aiohttp
import pytest
from aiohttp import web

from streams.http import LARGEST_BODY_BYTES, FetchError, fetch, new_session
from tests.espn_server import serving

SECRET = "s3cr3t"


async def fetched(handler, session=None, **options):
    async with serving(handler) as url, session or new_session() as client:
        return await fetch(client, f"{url}/page?token={SECRET}", **options)


async def failure_of(handler, session=None, **options):
    with pytest.raises(FetchError) as caught:
        await fetched(handler, session, **options)
    assert SECRET not in "".join(traceback.format_exception(caught.value))
    return caught.value


def answering(**fields):
    async def handler(request):
        return web.Response(**fields)

    return handler


async def test_a_request_names_gainline_and_carries_its_query_and_headers():
    async def echo(request):
        parts = request.headers["User-Agent"], request.query["event"], request.headers["X-Key"]
        return web.Response(text="|".join(parts))

    body = await fetched(echo, params={"event": "1&2"}, headers={"X-Key": "k"})
    assert body.startswith(b"Gainline")
    assert body.endswith(b"|1&2|k")


@pytest.mark.parametrize(
    ("header", "wait_s"),
    [("7", 7), ("0", 0), ("9" * 400, 3600), ("Sun, 06 Nov 1994 08:49:37 GMT", 0)]
    + [(junk, None) for junk in ("", "soon", "-5", "nan", "5 minutes")],
)
async def test_retry_after(header, wait_s):
    error = await failure_of(answering(status=429, headers={"Retry-After": header}))
    assert (error.status, error.retry_after_s) == (429, wait_s)


async def test_retry_after_as_a_date():
    header = format_datetime(datetime.now(UTC) + timedelta(minutes=30), usegmt=True)
    error = await failure_of(answering(status=503, headers={"Retry-After": header}))
    assert 1200 < error.retry_after_s <= 1800


async def test_the_size_limit_counts_unpacked_bytes():
    packed = gzip.compress(bytes(LARGEST_BODY_BYTES + 1), 1)
    error = await failure_of(answering(body=packed, headers={"Content-Encoding": "gzip"}))
    assert "over 16 MiB" in str(error)


async def test_a_cut_off_body_is_an_error():
    async def cut_off(request):
        response = web.StreamResponse(headers={"Content-Length": "100"})
        await response.prepare(request)
        await response.write(b"{}")
        request.transport.close()
        return response

    assert str(await failure_of(cut_off)) == "the response was cut off"


async def test_a_stall_times_out():
    async def stall(request):
        await asyncio.Event().wait()

    error = await failure_of(stall, new_session(aiohttp.ClientTimeout(sock_read=0.05)))
    assert (str(error), error.status) == ("timed out", None)


async def test_a_key_in_a_header_never_follows_a_redirect():
    redirect = answering(status=302, headers={"Location": f"/next?token={SECRET}"})
    assert (await failure_of(redirect, headers={"X-Key": SECRET})).status == 302


async def test_endless_redirects_show_no_token():
    redirect = answering(status=302, headers={"Location": f"/next?token={SECRET}"})
    assert "TooManyRedirects" in str(await failure_of(redirect))
