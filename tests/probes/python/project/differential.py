"""The program that ../../differential.ts asks for."""
import json
import os
from concurrent.futures import ThreadPoolExecutor

from clients import CLIENTS


def describe(error):
    return [] if error is None else [f"{type(error).__name__}: {error}", *describe(error.__cause__ or error.__context__)]


def play(case):
    with CLIENTS[case["client"]]() as call:
        if "warmUpUrl" in case:
            call("GET", case["warmUpUrl"])
        try:
            status, body = call(case["method"], case["url"])
            return {"id": case["id"], "status": status, "body": body.decode()}
        except Exception as error:
            return {"id": case["id"], "errors": describe(error)}


cases = json.loads(os.environ["CASES"])
# One of each first, since threads that import a package at once can deadlock.
for name in {case["client"] for case in cases}:
    play(next(case for case in cases if case["client"] == name))
with ThreadPoolExecutor(len(cases)) as pool:
    for result in pool.map(play, cases):
        print(json.dumps(result))
