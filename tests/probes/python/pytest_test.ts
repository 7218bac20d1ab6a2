import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "../../support/world.ts";
import { APP, phasesOfCalls, project, pytest, PYTHON, withPython } from "./support.ts";

const SUITE = {
  "app.py": APP,
  "conftest.py": "",
  "pytest.ini": "",
  "tests/test_a.py": `import pytest, unittest, app
@pytest.fixture
def account():
    app.get("/create")
    yield
    app.get("/delete")
@pytest.fixture
def late():
    app.get("/late")
def test_calls(account, request):
    request.getfixturevalue("late")
    app.get("/body")
class TestOld(unittest.TestCase):
    def setUp(self): app.get("/setUp")
    def tearDown(self): app.get("/tearDown")
    def test_case(self): app.get("/case")
@pytest.mark.parametrize("n", [1, 2])
def test_number(n):
    assert n == 1
def test_crash():
    try: {}["key"]
    except KeyError as error: raise TypeError("no good") from error
def test_skipped(): pytest.skip()
@pytest.mark.xfail
def test_expected(): assert False
@pytest.fixture
def broken():
    yield
    raise OSError("teardown")
def test_teardown(broken): pass`,
  "tests/test_b.py": `open("imported", "w").close()\ndef test_other(): pass`,
};

test("pytest's tests have results, errors, and phases that tell fixtures' calls apart", async (t) => {
  const p = await project(t, SUITE);
  const run = await p.run(pytest(), { code: 1, cwd: join(p.root, "tests") });
  assert.deepEqual(run.results, {
    "tests/test_a.py::test_calls": "passed",
    "tests/test_a.py::TestOld::test_case": "passed",
    "tests/test_a.py::test_number[1]": "passed",
    "tests/test_a.py::test_number[2]": "failed",
    "tests/test_a.py::test_crash": "failed",
    "tests/test_a.py::test_skipped": "skipped",
    "tests/test_a.py::test_expected": "skipped",
    "tests/test_a.py::test_teardown": "failed",
    "tests/test_b.py::test_other": "passed",
  });
  assert.deepEqual(phasesOfCalls(run.events), [
    ...["/create setup", "/late setup", "/body body", "/delete teardown"],
    ...["/setUp setup", "/case body", "/tearDown teardown"],
  ]);
  const [wrong, crash] = [run.errorOf("[2]"), run.errorOf("test_crash")];
  assert.deepEqual([wrong.isAssertion, wrong.message, p.linesOf(wrong)], [true, "assert 2 == 1", ["assert n == 1"]]);
  assert.deepEqual([crash.isAssertion, crash.type, crash.causes.map(({ type }) => type)], [false, "TypeError", [
    "KeyError",
  ]]);
  assert.deepEqual([run.of("runner").map(({ name }) => name), run.events.at(-1).type], [["pytest"], "runner-end"]);
  assert.doesNotMatch(run.output, /chaos_edge_probe/);
}, withPython("pytest"));

test("a selected run loads one file, starts no workers, and spoils neither coverage nor the cache", async (t) => {
  const lastFailed = '{"tests/test_a.py::test_number[1]": true}';
  const p = await project(t, { ...SUITE, ".coverage": "mine", ".pytest_cache/v/cache/lastfailed": lastFailed });
  const tests = ["tests/test_a.py::test_number[1]"];
  const flags = [
    "-p",
    "xdist.plugin",
    "-n2",
    "-p",
    "pytest_cov.plugin",
    "--cov",
    "--cov-fail-under=100",
    "--junitxml=j.xml",
  ];
  const run = await p.run(pytest(...flags, "tests/test_b.py", "tests"), { tests });
  assert.deepEqual([run.results, run.of("process").length], [{ [tests[0]]: "passed" }, 1]);
  const both =
    '"$0" -m coverage run -m pytest && "$0" -m coverage report --fail-under=100 && "$0" -m pytest tests/test_b.py';
  assert.deepEqual((await p.run(["sh", "-c", both, PYTHON], { tests })).results, run.results);
  assert.deepEqual(["imported", "j.xml"].filter((name) => existsSync(join(p.root, name))), []);
  const read = (name) => readFileSync(join(p.root, name), "utf8");
  assert.deepEqual([read(".coverage"), read(".pytest_cache/v/cache/lastfailed")], ["mine", lastFailed]);
}, withPython("pytest", "xdist", "pytest_cov"));

test("the probe's own files are no part of a coverage report", async (t) => {
  const p = await project(t, { "app.py": "import http.client, logging\nlogging.warning('measured')\n" });
  const { output } = await p.run(["sh", "-c", '"$0" -m coverage run app.py && "$0" -m coverage report', PYTHON]);
  assert.deepEqual(output.match(/^\S+\.py\b/gm), ["app.py"], output);
}, withPython("coverage"));

test("xdist's workers report their tests, by ids with no group", async (t) => {
  const p = await project(t, {
    "test_a.py": `import pytest\n@pytest.mark.xdist_group("g")\ndef test_one(): pass\ndef test_two(): assert False`,
  });
  const run = await p.run(pytest("-p", "xdist.plugin", "-n2", "--dist=loadgroup"), { code: 1 });
  assert.deepEqual(run.results, { "test_a.py::test_one": "passed", "test_a.py::test_two": "failed" });
  const [runner, ...more] = run.of("runner");
  const parents = run.of("test-end").map((end) => run.of("process").find(({ pid }) => pid === end.pid).parent);
  assert.deepEqual([more, parents, run.of("runner-end").length], [[], [runner.pid, runner.pid], 1]);
}, withPython("pytest", "xdist"));

test("async tests and fixtures keep their phases and lines, under pytest-asyncio and anyio", async (t) => {
  const p = await project(t, {
    "test_a.py": `import anyio, httpx, pytest, pytest_asyncio
async def get(path):
    async with httpx.AsyncClient() as client:
        await client.get("http://localhost" + path)
@pytest_asyncio.fixture
async def account():
    await get("/create")
    yield
    await get("/delete")
@pytest.mark.asyncio
async def test_asyncio(account):
    await get("/asyncio")
@pytest.mark.anyio
@pytest.mark.parametrize("anyio_backend", ["asyncio"])
async def test_anyio(anyio_backend):
    await anyio.to_thread.run_sync(int)
    await anyio.to_thread.run_sync(httpx.get, "http://localhost/anyio")`,
  });
  const run = await p.run(pytest("-p", "pytest_asyncio.plugin", "-p", "anyio"));
  assert.deepEqual(phasesOfCalls(run.events), ["/create setup", "/asyncio body", "/delete teardown", "/anyio body"]);
  assert.match(p.linesOf(run.of("call")[3])[0], /httpx\.get/);
}, withPython("pytest", "pytest_asyncio", "httpx"));

test("a runner that a test starts is part of that test", async (t) => {
  const p = await project(t, {
    "test_a.py": `def test_outer(pytester):
    pytester.makepyfile(test_inner="import unittest\\nclass T(unittest.TestCase):\\n  def test_inner(self): self.fail()")
    pytester.runpytest_inprocess().assert_outcomes(failed=1)
    pytester.runpytest_subprocess().assert_outcomes(failed=1)
    assert pytester.run(__import__("sys").executable, "-m", "unittest").ret == 1`,
  });
  const run = await p.run(pytest("-p", "pytester"), { tests: ["test_a.py::test_outer"] });
  assert.deepEqual([run.results, run.of("runner").length], [{ "test_a.py::test_outer": "passed" }, 1]);
}, withPython("pytest"));

test("time limits and reruns are lifted only when the plan says so", async (t) => {
  const p = await project(t, {
    "test_a.py": `import time, flaky, pytest
@pytest.mark.timeout(0.05)
def test_slow(): time.sleep(0.3)
tries = []
def test_second_try():
    tries.append(1)
    assert len(tries) > 1
@flaky.flaky
def test_flaky():
    tries.append(2)
    assert tries.count(2) > 1`,
  });
  const results = async (flags, liftLimits) => {
    const run = await p.run(pytest("-p", "pytest_timeout", "-o", "faulthandler_timeout=0.02", ...flags), {
      code: 1,
      liftLimits,
    });
    assert.equal(/^Timeout \(/m.test(run.output), !liftLimits, run.output);
    return Object.values(run.results);
  };
  const reruns = ["-p", "pytest_rerunfailures", "--reruns=1", "-k", "not flaky"];
  const flaky = ["-p", "flaky.flaky_pytest_plugin", "-k", "not second"];
  assert.deepEqual(await results([...reruns, "--only-rerun=AssertionError"], false), ["failed", "passed"]);
  assert.deepEqual(await results(reruns, true), ["passed", "failed"]);
  assert.deepEqual(await results(flaky, true), ["passed", "failed"]);
}, withPython("pytest", "pytest_timeout", "pytest_rerunfailures", "flaky"));
