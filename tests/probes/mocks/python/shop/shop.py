import time

import requests


def pay():
    for _ in range(3):
        try:
            response = requests.post("https://api.test/payments", json={"cents": 5}, timeout=1)
            response.raise_for_status()
            return response.json()["id"]
        except requests.RequestException:
            time.sleep(0.2)
    raise RuntimeError("could not pay")


def prices():
    for host in ("api.test", "mirror.test"):
        try:
            response = requests.get(f"https://{host}/prices", timeout=1)
            response.raise_for_status()
            return response.json()
        except requests.RequestException:
            pass
    return []


def stock():
    for _ in range(6):
        response = requests.get("https://api.test/stock", timeout=1)
        if response.ok:
            return response.json()
        time.sleep(1)
    raise RuntimeError("could not read the stock")


def is_known():
    return requests.get("https://api.test/users/7", timeout=1).ok
