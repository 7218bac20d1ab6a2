# urllib3, set up well and badly. Run as: python3 clients.py '[[NAME, URL], ...]'. All run side by side.
import json
import sys
from concurrent.futures import ThreadPoolExecutor

import urllib3


def send(method, url, headers=None, **options):
    retries = urllib3.Retry(total=2, allowed_methods=None, status_forcelist=[429, 503], backoff_factor=0.2, **options)
    body = '{"cents": 500}' if method == "POST" else None
    response = urllib3.PoolManager().request(method, url, body=body, headers=headers, retries=retries, timeout=3)
    assert response.status == 200


CLIENTS = {
    "urllib3 with a key": lambda url: send("POST", url, {"Idempotency-Key": "a"}),
    "urllib3 with no key": lambda url: send("POST", url),
    "urllib3 reading": lambda url: send("GET", url),
    "urllib3 deaf to Retry-After": lambda url: send("GET", url, respect_retry_after_header=False),
}

with ThreadPoolExecutor(16) as pool:
    list(pool.map(lambda row: CLIENTS[row[0]](row[1]), json.loads(sys.argv[1])))
