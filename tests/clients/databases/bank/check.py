import os

import psycopg

with psycopg.connect(os.environ["DATABASE_URL"]) as conn:
    assert conn.execute("select sum(cents) from accounts").fetchone() == (10,), "money is missing"
