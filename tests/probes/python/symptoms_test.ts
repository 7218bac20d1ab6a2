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
