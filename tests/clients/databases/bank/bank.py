"""Each function is correct, unless its docstring names a bug."""

import os
import threading

import psycopg
import redis
from psycopg_pool import ConnectionPool

pool = ConnectionPool(os.environ["DATABASE_URL"], min_size=2, open=True)
cache = redis.Redis.from_url(os.environ["REDIS_URL"])
lock = threading.Lock()


def run(sql: str) -> list[tuple]:
    with pool.connection() as conn:
        return conn.execute(sql).fetchall()


def transfer() -> None:
    with pool.connection() as conn:
        conn.execute("update accounts set cents = cents - 5 where id = 'a'")
        conn.execute("update accounts set cents = cents + 5 where id = 'b'")


def transfer_in_steps() -> None:
    """Half of it may be done."""
    run("update accounts set cents = cents - 5 where id = 'a' returning id")
    run("update accounts set cents = cents + 5 where id = 'b' returning id")


def balance() -> tuple[int, str]:
    try:
        return int(cache.get("a")), "redis"
    except redis.RedisError:
        return run("select cents from accounts where id = 'a'")[0][0], "postgres"


def accounts() -> list[str]:
    """It takes an error for no rows."""
    try:
        return [name for (name,) in run("select id from accounts order by id")]
    except psycopg.Error:
        return []


def audit() -> None:
    """An error leaks its lock."""
    lock.acquire()
    run("select 1")
    lock.release()
