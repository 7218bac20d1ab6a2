import assert from "node:assert/strict";
import { test } from "../../support/world.ts";
import { project, pytest, withPython } from "./support.ts";

const TESTS = `import logging, threading, pytest
runs = []
@pytest.fixture
def fresh():
    return []
@pytest.mark.parametrize("n", [1])
def test_twice(fresh, n):
    fresh.append(n)
    runs.append(n)
    logging.getLogger("app").warning("run %d", len(runs))
    print("printed")
    assert (fresh, runs) == ([1], [1, 1])
def test_thread():
    thread = threading.Thread(target=lambda: {}["key"])
    thread.start()
    thread.join()
`;

test(
  "pytest repeats a test with new fixtures, and tells both sides of a comparison, what was logged, and a thread's death",
  async (t) => {
    const { run } = await project(t, { "test_a.py": TESTS });
    const { of } = await run(pytest("-x"), { tests: ["test_a.py::test_twice[1]"], repeat: 2, code: 1 });
    assert.deepEqual(of("test-end").map(({ result, error }) => [result, error?.actual, error?.expected]), [
      ["failed", "([1], [1])", "([1], [1, 1])"],
      ["passed", undefined, undefined],
    ]);
    assert.deepEqual(of("log").map(({ message }) => message), [
      "WARNING run 1",
      "printed\n",
      "WARNING run 2",
      "printed\n",
    ]);
    const died = await run(pytest(), { tests: ["test_a.py::test_thread"] });
    assert.deepEqual(died.of("uncaught").map(({ error }) => error.type), ["KeyError"]);
  },
  withPython("pytest"),
);

const UNREAD = `import sys, types
def test_error():
    name, error = "", OSError("refused")
    assert name == "Ada"
def test_page():
    assert "Ada" in (lambda: types.SimpleNamespace(status_code=502, text="Later"))().text
def test_plain(capsys):
    page = types.SimpleNamespace(status_code=200)
    print("no luck", file=sys.stderr)
    assert capsys.readouterr().out == "Ada"
`;

test("a failed assertion tells of the failures that its test holds, and of what capsys took", async (t) => {
  const { run } = await project(t, { "test_a.py": UNREAD });
  const tests = ["error", "page", "plain"].map((name) => `test_a.py::test_${name}`);
  const { of } = await run(pytest(), { tests, code: 1 });
  assert.deepEqual(of("test-end").map(({ error }) => error.causes.map(({ message }) => message)), [
    ["refused"],
    ["status_code is 502"],
    [],
  ]);
  assert.deepEqual(of("log").map(({ message }) => message), ["no luck\n"]);
}, withPython("pytest"));
