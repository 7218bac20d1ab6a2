import assert from "node:assert/strict";
import { cpSync, existsSync } from "node:fs";
import { PYTHON, withPython } from "../../clients/python.ts";
import { cli } from "../../clients/support.ts";
import { ROOT } from "../../support/processes.ts";
import { test } from "../../support/world.ts";
import { resultsOf } from "../../sweep/support.ts";
import { endingsUnder, FAULTS } from "./support.ts";

const FOLDER = `${ROOT}tests/probes/mocks/python`;

/** By client, as each ends against a server that fails in that way. urllib3 retries by itself, until it has a head. */
const ENDINGS = {
  none: { requests: "", urllib3: "", httpx: "", aiohttp: "", boto3: "" },
  reset: {
    requests: "ConnectionError",
    urllib3: "",
    httpx: "ReadError",
    aiohttp: "ClientOSError",
    boto3: "ConnectionClosedError",
  },
};

/** The Python of a list of pins, and the options of a test that needs it. */
function release(name) {
  const python = `${FOLDER}/releases/${name}.venv/bin/python`;
  return [python, { lacks: existsSync(python) ? [] : [`the venv of ${name}.txt`] }];
}

const RELEASES = {
  oldest: release("oldest"),
  newest: [PYTHON, withPython("responses", "requests_mock", "respx", "vcr", "aioresponses", "moto")],
};

for (const [age, [python, options]] of Object.entries(RELEASES)) {
  for (const [fault, byClient] of Object.entries(ENDINGS)) {
    test(
      `under ${fault}, each of the ${age} clients meets the fault, and its retry gets its mock's one answer`,
      async (t) => {
        const endings = await endingsUnder(t, FAULTS[fault], [python, "-B", `${FOLDER}/answers.py`]);
        const names = Object.keys(endings);
        assert.equal(names.length, 17);
        const expected = names.map((name) => [name, `${byClient[name.split(" ").at(-1)]} o1`.trim()]);
        assert.deepEqual(endings, Object.fromEntries(expected));
      },
      options,
    );
  }

  const [withHttpxMock, needs] = release(age);
  test(`behind the ${age} pytest-httpx, new ids make a retry or another call, and a frozen clock no bug`, async (t) => {
    cpSync(`${FOLDER}/ledger`, t.dir, { recursive: true });
    const flags = ["--faults", "error,outage", "--depth", "1", "--timeout", "3s"];
    const { output } = await cli(t, ["sweep", ...flags, "--", withHttpxMock, "-m", "pytest", "-p", "pytest_httpx"]);
    const { bugs, report } = resultsOf(t);
    assert.deepEqual(bugs, ["crash ledger.py:48"], output);
    const ended = report.trials.map(({ id, error, exitCode }) => [id, error || exitCode !== 0 ? "fails" : "passes"]);
    assert.deepEqual(ended.filter(([id]) => id.includes("error")).map((one) => one.join(": ")).sort(), [
      "GET /balance error: fails",
      "GET /rate error: passes",
      "POST /entries error: passes",
      "PUT /closed error: passes",
      "PUT /closed error@2: fails",
    ], output);
  }, needs);
}

test("a sweep finds the bug behind a mock, and blames nobody for a refusal, a fake sleep or an error", async (t) => {
  cpSync(`${FOLDER}/shop`, t.dir, { recursive: true });
  const pytest = [PYTHON, "-m", "pytest", "-p", "pytest_socket", "--disable-socket"];
  const flags = ["--faults", "lost-answer,outage"];
  const { output } = await cli(t, ["sweep", ...flags, "--", ...pytest], { PYTEST_DISABLE_PLUGIN_AUTOLOAD: "1" });
  const { bugs, report } = resultsOf(t);
  assert.deepEqual(bugs, ["duplicate-write shop.py:9"], output);
  assert.deepEqual(report.trials.filter(({ outcome }) => outcome === "not-reached"), []);
  assert.equal(report.trials.length, 6, output);
  assert.match(output, /its mock answers with an error on purpose:\n +GET https:\/\/api.test\/users\/7, at shop.py:38/);
}, withPython("pytest", "pytest_socket", "responses"));

test("a plain session that a test puts in the place of the project's own brings advice, and no bug", async (t) => {
  t.file(
    "api.py",
    `import requests
class Checked(requests.Session):
    def send(self, *args, **kwargs):
        response = super().send(*args, **kwargs)
        response.raise_for_status()
        return response
make_session = Checked
def name():
    return make_session().get("https://api.test/name", timeout=1).json()["name"]
def city():
    return requests.Session().get("https://api.test/city", timeout=1).json()["name"]
`,
  );
  t.file(
    "test_api.py",
    `import api, pytest, requests, responses
@responses.activate
@pytest.mark.parametrize("call", ["name", "city"])
def test_gets(call, monkeypatch):
    monkeypatch.setattr(api, "make_session", lambda: requests.Session())
    responses.get(f"https://api.test/{call}", json={"name": "x"})
    assert getattr(api, call)() == "x"
`,
  );
  const command = ["sweep", "--faults", "outage", "--", PYTHON, "-m", "pytest"];
  const { output } = await cli(t, command, { PYTEST_DISABLE_PLUGIN_AUTOLOAD: "1" });
  const { bugs, report } = resultsOf(t);
  assert.deepEqual(bugs, ["crash api.py:11"], output);
  assert.match(JSON.stringify(report.advice), /plain client, at test_api\.py:5, and the project's own Checked/);
}, withPython("pytest", "responses"));

test("async clients meet their faults in tests that forbid sockets", async (t) => {
  t.file(
    "api.py",
    `import aiohttp, httpx
async def by_aiohttp():
    async with aiohttp.ClientSession() as session, session.get("https://api.test/a") as response:
        return await response.json(content_type=None)
async def by_httpx():
    async with httpx.AsyncClient() as client:
        return (await client.get("https://api.test/b")).json()
`,
  );
  t.file(
    "test_api.py",
    `import api, asyncio, aiohttp, aioresponses, respx, unittest.mock
class Response(aiohttp.ClientResponse):
    def __init__(self, *args, **options):
        super().__init__(*args, stream_writer=unittest.mock.Mock(output_size=0), **options)
def test_aiohttp():
    with aioresponses.aioresponses() as mock:
        mock.get("https://api.test/a", payload=[1], response_class=Response)
        assert asyncio.run(api.by_aiohttp()) == [1]
@respx.mock
def test_httpx():
    respx.get("https://api.test/b").respond(json=[1])
    assert asyncio.run(api.by_httpx()) == [1]
`,
  );
  const pytest = [PYTHON, "-m", "pytest", "-p", "pytest_socket", "--disable-socket", "--allow-unix-socket"];
  const { output } = await cli(t, ["sweep", "--faults", "outage", "--", ...pytest], {
    PYTEST_DISABLE_PLUGIN_AUTOLOAD: "1",
  });
  assert.deepEqual(resultsOf(t).bugs.sort(), ["crash api.py:3", "crash api.py:7"], output);
}, withPython("pytest", "pytest_socket", "aioresponses", "respx"));
