"""The program that ../../differential.ts asks for."""
import json
import os
import threading

from clients import CLIENTS

# Cases run one by one, so that a busy machine times none out. Those that wait overlap, after this long.
HEAD_START_S = 0.05


def describe(error):
    return [] if error is None else [f"{type(error).__name__}: {error}", *describe(error.__cause__ or error.__context__)]


def waits(case):
    return case["id"].startswith(("/hang/", "/stall/", "/rate-limit/"))


def play(case, is_ready):
    with CLIENTS[case["client"]]() as call:
        if "warmUpUrl" in case:
            call("GET", case["warmUpUrl"])
        is_ready.set()
        try:
            status, body = call(case["method"], case["url"])
            results.append({"id": case["id"], "status": status, "body": body.decode()})
        except Exception as error:
            results.append({"id": case["id"], "errors": describe(error)})


results, threads = [], []
for case in sorted(json.loads(os.environ["CASES"]), key=lambda case: ("/none/" not in case["id"], not waits(case))):
    is_ready = threading.Event()
    threads.append(threading.Thread(target=play, args=(case, is_ready)))
    threads[-1].start()
    is_ready.wait(60)
    threads[-1].join(HEAD_START_S if waits(case) else None)
for thread in threads:
    thread.join()
for result in results:
    print(json.dumps(result))
