from unittest import mock

import responses
import shop


@responses.activate
def test_pays():
    responses.post("https://api.test/payments", json={"id": "p1"})
    assert shop.pay() == "p1"


@responses.activate
def test_has_no_mock_for_the_mirror():
    responses.get("https://api.test/prices", json=[1, 2])
    assert shop.prices() == [1, 2]


@responses.activate
def test_does_not_sleep():
    responses.get("https://api.test/stock", json=3)
    with mock.patch("time.sleep"):
        assert shop.stock() == 3


@responses.activate
def test_a_stranger():
    responses.get("https://api.test/users/7", status=404)
    assert not shop.is_known()
