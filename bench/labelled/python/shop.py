"""A correct client. mutants.ts breaks it, one line at a time."""

import json
import logging
import os
import threading
import time
from email.utils import parsedate_to_datetime
from http.client import HTTPException
from typing import Any
from urllib.request import Request, urlopen

FAILURES = (OSError, HTTPException)
stock_lock = threading.Lock()


def send(path: str, body: object = None) -> Any:
    data = None if body is None else json.dumps(body).encode()
    with urlopen(Request(os.environ["CHAOS_URL"] + path, data), timeout=1) as response:
        return json.load(response)


def pause_after(error: Exception) -> float:
    after = getattr(error, "headers", {}).get("Retry-After")
    if after and not after.isdigit():
        return max(0, parsedate_to_datetime(after).timestamp() - time.time())
    return float(after or 0.1)


def retried(path: str, body: object = None) -> Any:
    try:
        return send(path, body)
    except FAILURES as error:
        time.sleep(pause_after(error))
        return send(path, body)


def restock() -> None:
    level = retried("/stock")
    if level["count"] < 5:
        send("/orders", {"sku": "mug"})


def recipients(names: list[str]) -> list[str] | None:
    try:
        blocked = retried("/blocked")
    except FAILURES:
        return None
    return [name for name in names if name not in blocked]


def count() -> int:
    stock_lock.acquire()
    try:
        level = send("/stock")
    except BaseException:
        stock_lock.release()
        raise
    stock_lock.release()
    return int(level["count"])


def welcome(name: str) -> str:
    try:
        send("/mail", {"to": name})
    except FAILURES:
        logging.getLogger("shop").warning("no mail for %s", name)
    return f"Welcome, {name}"


def search(words: str) -> Any:
    return retried("/products/_search", {"query": words})["hits"]
