import json
import uuid

import httpx
import ledger
from freezegun import freeze_time


def test_posts(httpx_mock):
    ids = iter(["e1", "e2"])
    httpx_mock.add_callback(lambda sent: httpx.Response(200, json={**json.loads(sent.content), "id": next(ids)}))
    assert ledger.post(5) == "e1"


def test_closes_each(httpx_mock):
    httpx_mock.add_response(json="first")
    httpx_mock.add_response(json="second")
    assert ledger.close([str(uuid.uuid4()), str(uuid.uuid4())])[-1] == "second"


@freeze_time("2020-01-01")
def test_rate(httpx_mock):
    httpx_mock.add_response(json=3)
    assert ledger.rate() == 3


def test_balance(httpx_mock):
    httpx_mock.add_response(json={"cents": 7})
    assert ledger.balance() == 7
