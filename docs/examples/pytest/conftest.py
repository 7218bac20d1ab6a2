import json
import os
import uuid
from contextlib import closing
from http.client import HTTPConnection

import pytest


def control(method, path, rules=""):
    with closing(HTTPConnection(os.environ["CHAOS_CONTROL_URL"].removeprefix("http://"))) as proxy:
        proxy.request(method, f"/_chaos/{path}", rules.encode(), {"Content-Type": "application/yaml"})
        response = proxy.getresponse()
        assert response.status < 300, response.read().decode()
        return json.loads(response.read() or "null")


@pytest.fixture
def lane():
    name = uuid.uuid4().hex
    yield lambda rules: control("PUT", f"lanes/{name}", rules)["url"]
    verdict = control("GET", f"verdict?lane={name}")
    control("DELETE", f"lanes/{name}")
    if problems := [finding["message"] for finding in verdict["findings"]] + verdict["warnings"]:
        pytest.fail("\n".join(problems), pytrace=False)
