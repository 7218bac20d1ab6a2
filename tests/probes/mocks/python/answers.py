"""Every mock answers once, and must have counted one call."""

import inspect
import json
import tempfile
from unittest import mock

import aiohttp
import app
import httpx
import moto
import requests
import requests_mock
import responses
import respx
import vcr
from aioresponses import aioresponses
from app import URL, twice

ORDER = {"id": "o1"}

for name, call in (("requests", app.by_requests), ("urllib3", app.by_urllib3s_retry)):
    with responses.RequestsMock(registry=responses.registries.OrderedRegistry) as mocked:
        mocked.post(URL, json=ORDER)
        twice(f"responses {name}", call)
        assert len(mocked.calls) == 1
    with requests_mock.Mocker() as mocked:
        mocked.post(URL, json=ORDER)
        twice(f"requests-mock {name}", call)
        assert mocked.call_count == 1

for name, call in (("httpx", app.by_httpx), ("async httpx", app.by_async_httpx)):
    with respx.mock:
        route = respx.post(URL).mock(side_effect=[httpx.Response(200, json=ORDER)])
        twice(f"respx {name}", call)
        assert route.call_count == 1
    answers = [httpx.Response(200, json=ORDER)]
    twice(f"MockTransport {name}", lambda: call(transport=httpx.MockTransport(lambda _: answers.pop())))


class FakeTransport(httpx.BaseTransport):
    def handle_request(self, request):
        return answers.pop()


class FakeAdapter(requests.adapters.BaseAdapter):
    def send(self, request, **options):
        response = requests.Response()
        response.status_code, response._content = 200, answers.pop()
        return response


answers = [httpx.Response(200, json=ORDER)]
twice("own httpx", lambda: app.by_httpx(transport=FakeTransport()))
answers = [json.dumps(ORDER).encode()]
session = requests.Session()
session.mount("https://api.test", FakeAdapter())
twice("own requests", lambda: app.by_requests(session))


class Caching(requests.adapters.HTTPAdapter):
    """Wraps the body as CacheControl does."""

    def build_response(self, request, raw):
        raw._fp = tempfile._TemporaryFileWrapper(raw._fp, "body", delete=False)
        return super().build_response(request, raw)


with responses.RequestsMock() as mocked:
    mocked.post(URL, json=ORDER)
    session.mount("https://api.test", Caching())
    twice("wrapped requests", lambda: app.by_requests(session))

# As pytest-httpx does.
answers = [httpx.Response(200, json=ORDER)]
with mock.patch.object(httpx.HTTPTransport, "handle_request", lambda *_: answers.pop()):
    twice("patched httpx", app.by_httpx)

request = {"method": "POST", "uri": URL, "headers": {}, "body": "{}"}
response = {"status": {"code": 200, "message": "OK"}, "headers": {}, "body": {"string": json.dumps(ORDER)}}
if vcr.__version__.startswith("5."):
    response.update(status_code=200, content=json.dumps(ORDER))
with open("tape.yaml", "w") as tape:
    json.dump({"version": 1, "interactions": [{"request": request, "response": response}]}, tape)
for name, call in (("requests", app.by_requests), ("httpx", app.by_httpx), ("async httpx", app.by_async_httpx)):
    with vcr.use_cassette("tape.yaml", record_mode="none") as cassette:
        twice(f"vcr {name}", call)
        assert cassette.play_count == 1


class Response(aiohttp.ClientResponse):
    """aioresponses does not pass what the newest aiohttp asks for."""

    def __init__(self, *args, **options):
        if "stream_writer" in inspect.signature(aiohttp.ClientResponse.__init__).parameters:
            options["stream_writer"] = mock.Mock(output_size=0)
        super().__init__(*args, **options)


with aioresponses() as mocked:
    mocked.post(URL, payload=ORDER, response_class=Response)
    twice("aioresponses aiohttp", app.by_aiohttp)
    mocked.assert_called_once()

with moto.mock_aws():
    s3 = app.storage()
    s3.create_bucket(Bucket="shop")
    s3.put_bucket_versioning(Bucket="shop", VersioningConfiguration={"Status": "Enabled"})
    twice("moto boto3", lambda: app.by_boto(s3))
    assert [version["Size"] for version in s3.list_object_versions(Bucket="shop")["Versions"]] == [2]
