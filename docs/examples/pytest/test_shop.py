import os

from shop import place_order


def test_an_order_is_placed():
    assert place_order(os.environ["CHAOS_URL"], "teapot")["id"]
