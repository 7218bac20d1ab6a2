// A client that has set itself a long limit or a long pause is not hung.
import assert from "node:assert/strict";
import { PYTHON, withPython } from "../../clients/python.ts";
import { cli } from "../../clients/support.ts";
import { test } from "../../support/world.ts";
import { resultsOf } from "../../sweep/support.ts";

const APP_PY = `import asyncio, os, time, aiohttp, requests
API = os.environ["API"]
async def limited():
    async with aiohttp.ClientSession() as session:
        await asyncio.wait_for(session.get(API + "/limited"), 40)
async def unlimited():
    async def tidy():
        await asyncio.sleep(40)
    task = asyncio.create_task(tidy())
    await asyncio.wait_for(asyncio.sleep(0), 40)
    async with aiohttp.ClientSession() as session:
        await session.get(API + "/unlimited")
class Patient:
    sleep = time.sleep
    def get(self):
        if not requests.get(API + "/patient", timeout=0.2).ok:
            self.sleep(40)
`;

const TESTS_PY = `import asyncio, pickle, time, app
def test_limited():
    asyncio.run(app.limited())
def test_unlimited():
    asyncio.run(app.unlimited())
def test_patient():
    assert pickle.loads(pickle.dumps(time.sleep)) is time.sleep
    app.Patient().get()
`;

const APP_GO = `package app
import ("net/http"; "os"; "time")
func get(path string) bool {
	client := http.Client{Transport: &http.Transport{ResponseHeaderTimeout: 40 * time.Second}}
	answer, err := client.Get(os.Getenv("API") + path)
	return err == nil && answer.StatusCode == 200
}
func Sleeps() { if !get("/sleeps") { time.Sleep(40 * time.Second) } }
func Selects() { if !get("/selects") { <-time.After(40 * time.Second) } }
func Stuck() {
	go time.Sleep(40 * time.Second)
	time.Sleep(100 * time.Millisecond)
	if !get("/stuck") { select {} }
}
`;

const TESTS_GO = `package app
import "testing"
func TestSleeps(t *testing.T) { Sleeps() }
func TestSelects(t *testing.T) { Selects() }
func TestStuck(t *testing.T) { Stuck() }
`;

async function outcomesOf(t, faults, command) {
  const env = { API: (await t.upstream()).url, PYTEST_DISABLE_PLUGIN_AUTOLOAD: "1" };
  const { output } = await cli(t, ["sweep", "--faults", faults, "--timeout", "3s", "--", ...command], env);
  const { outcomes } = resultsOf(t);
  return [Object.entries(outcomes).filter(([, outcome]) => /hung|long/i.test(outcome)).sort(), output];
}

test(
  "in Python, asyncio's limit and a sleep after a failure are advice, and a sleep elsewhere excuses nothing",
  async (t) => {
    t.file("app.py", APP_PY);
    t.file("test_app.py", TESTS_PY);
    const [outcomes, output] = await outcomesOf(t, "error,hang", [PYTHON, "-m", "pytest"]);
    assert.deepEqual(outcomes, [
      ["GET /limited hang", "long-timeout"],
      ["GET /patient error", "long-timeout"],
      ["GET /unlimited hang", "HUNG"],
    ], output);
  },
  withPython("pytest", "aiohttp", "requests"),
);

test("in Go, a pause after a failure is advice, and a sleep elsewhere excuses nothing", async (t) => {
  t.file("go.mod", "module app\ngo 1.21\n");
  t.file("app.go", APP_GO);
  t.file("app_test.go", TESTS_GO);
  const [outcomes, output] = await outcomesOf(t, "error", ["go", "test", "."]);
  assert.deepEqual(outcomes, [
    ["GET /selects error", "long-timeout"],
    ["GET /sleeps error", "long-timeout"],
    ["GET /stuck error", "HUNG"],
  ], output);
}, { needs: ["go"] });
