"""The client under test. It has a bug, which the guide finds and mends."""

import json
import time
import uuid
from email.utils import parsedate_to_datetime
from http.client import HTTPException
from urllib.request import Request, urlopen


def place_order(api_url, item):
    body = json.dumps({"item": item}).encode()
    for attempt in (1, 2, 3):
        key = str(uuid.uuid4())
        headers = {"Content-Type": "application/json", "Idempotency-Key": key}
        try:
            with urlopen(Request(f"{api_url}/orders", body, headers), timeout=2) as response:
                return json.load(response)
        except (OSError, HTTPException) as error:
            if attempt == 3:
                raise
            time.sleep(max(wait(getattr(error, "headers", {}).get("Retry-After", "0")), 0.1 * attempt))


def wait(retry_after):
    """Retry-After is a number of seconds, or a date."""
    return int(retry_after) if retry_after.isdigit() else parsedate_to_datetime(retry_after).timestamp() - time.time()
