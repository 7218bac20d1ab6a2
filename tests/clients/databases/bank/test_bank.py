import os
from collections.abc import Iterator

import bank
import psycopg
import pytest


@pytest.fixture(autouse=True)
def db() -> Iterator[psycopg.Connection]:
    with psycopg.connect(os.environ["DATABASE_URL"], autocommit=True) as conn:
        conn.execute("drop table if exists accounts")
        conn.execute("create table accounts as select * from (values ('a', 10), ('b', 0)) as t (id, cents)")
        bank.cache.set("a", 10)
        bank.pool.wait()
        yield conn


def test_transfer(db: psycopg.Connection) -> None:
    db.execute("analyze accounts")
    bank.transfer()
    assert db.execute("select cents from accounts where id = 'b'").fetchone() == (5,)


def test_steps() -> None:
    bank.transfer_in_steps()


def test_balance() -> None:
    assert bank.balance() == (10, "redis")


def test_accounts() -> None:
    assert bank.accounts() == ["a", "b"]


def test_audit() -> None:
    bank.audit()


def test_schema(db: psycopg.Connection) -> None:
    assert db.execute("select count(*) from accounts").fetchone() == (2,)
