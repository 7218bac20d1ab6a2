import time
import uuid

import httpx

API = "https://api.test"


def read(response):
    response.raise_for_status()
    return response.json()


def post(cents):
    for _ in range(3):
        nonce = str(uuid.uuid4())
        try:
            answer = read(httpx.post(f"{API}/entries", json={"cents": cents, "request": nonce}))
        except httpx.HTTPError:
            time.sleep(0.2)
        else:
            return answer["id"] if answer["request"] == nonce else "another's"
    raise RuntimeError("could not post")


def close(accounts):
    results = []
    for account in accounts:
        try:
            results.append(read(httpx.put(f"{API}/closed", json={"account": account})))
        except httpx.HTTPError as error:
            results.append(error)
    return results


def rate():
    deadline = time.monotonic() + 1
    while True:
        try:
            return read(httpx.get(f"{API}/rate"))
        except httpx.HTTPError:
            if time.monotonic() > deadline:
                raise
            time.sleep(0.2)


def balance():
    return httpx.get(f"{API}/balance").json()["cents"]
