"""Prints what psycopg's pool and redis-py make of each step. The rules reset a connection at a word in a message."""

import json
import os
from collections.abc import Callable

import redis
from psycopg_pool import ConnectionPool
from redis.backoff import NoBackoff
from redis.retry import Retry


def outcome(step: Callable[[], object]) -> object:
    try:
        return step()
    except Exception:
        return "failed"


with ConnectionPool(os.environ["DATABASE_URL"], min_size=1) as pool:

    def query(sql: str) -> object:
        with pool.connection() as conn:
            return conn.execute(sql).fetchone()[0]

    cache = redis.Redis.from_url(os.environ["REDIS_URL"], retry=Retry(NoBackoff(), 0), decode_responses=True)
    subscriber = cache.pubsub()
    subscriber.subscribe("news")
    subscriber.get_message(timeout=20)
    steps: list[Callable[[], object]] = [
        lambda: query("select 1"),
        lambda: query("select 'RESET'"),
        lambda: len(query("select repeat('x', 3000000)")),
        lambda: cache.incr("py LOSE"),
        lambda: len(cache.keys("py*")),
        lambda: cache.publish("news", "hello") and subscriber.get_message(timeout=20)["data"],
    ]
    print(json.dumps([outcome(step) for step in steps]))
