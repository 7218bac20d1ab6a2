import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { test } from "../../support/world.ts";
import { APP, phasesOfCalls, project, PYTHON, withPython } from "./support.ts";

const UNITTEST = [PYTHON, "-m", "unittest"];
const OTHER = `import unittest
open("imported", "w").close()
class Other(unittest.TestCase):
    def test_other(self): pass`;

const SUITE = {
  "app.py": APP,
  "tests/__init__.py": "",
  "tests/test_a.py": `import unittest, app
from .shared import Shared
class Async(unittest.IsolatedAsyncioTestCase):
    async def asyncSetUp(self): app.get("/asyncSetUp")
    async def asyncTearDown(self): app.get("/asyncTearDown")
    async def test_async(self): app.get("/async")
class Blocked(unittest.TestCase):
    @classmethod
    def setUpClass(cls): raise OSError("no server")
    def test_never(self): pass
class Calls(unittest.TestCase):
    @classmethod
    def setUpClass(cls): app.get("/setUpClass")
    def setUp(self): app.get("/setUp"); self.addCleanup(app.get, "/cleanup")
    def test_calls(self): app.get("/body")
class Results(unittest.TestCase):
    def test_crash(self): None()
    @unittest.expectedFailure
    def test_expected(self): self.fail()
    @unittest.skip("")
    def test_skipped(self): pass
    def test_sub(self):
        for n in 1, 2, 3:
            with self.subTest(n): self.assertLess(n, 2)`,
  "tests/shared.py": "import unittest\nclass Shared(unittest.TestCase):\n    def test_shared(self): pass",
  "tests/test_b.py": OTHER,
};

test("unittest's tests have results, errors and phases", async (t) => {
  const p = await project(t, SUITE);
  const run = await p.run(UNITTEST, { code: 1 });
  assert.deepEqual(run.results, {
    "tests/test_a.py::Async::test_async": "passed",
    "tests/test_a.py::Blocked::test_never": "failed",
    "tests/test_a.py::Calls::test_calls": "passed",
    "tests/test_a.py::Results::test_crash": "failed",
    "tests/test_a.py::Results::test_expected": "skipped",
    "tests/test_a.py::Results::test_skipped": "skipped",
    "tests/test_a.py::Results::test_sub": "failed",
    "tests/shared.py::Shared::test_shared": "passed",
    "tests/test_b.py::Other::test_other": "passed",
  });
  assert.deepEqual(phasesOfCalls(run.events), [
    ...["/asyncSetUp setup", "/async body", "/asyncTearDown teardown"],
    ...["/setUpClass between", "/setUp setup", "/body body", "/cleanup teardown"],
  ]);
  const errors = ["test_never", "test_crash", "test_sub"].map(run.errorOf);
  assert.deepEqual(errors.map(({ type, isAssertion }) => [type, isAssertion]), [
    ["OSError", false],
    ["TypeError", false],
    ["AssertionError", true],
  ]);
  assert.equal(errors[2].message, "2 not less than 2");
  assert.deepEqual([run.of("runner").map(({ name }) => name), run.events.at(-1).type], [["unittest"], "runner-end"]);
  assert.doesNotMatch(run.output, /chaos_edge_probe/);
});

test("unittest runs only the selected tests, and passes if it has none of them", async (t) => {
  const p = await project(t, SUITE);
  const tests = ["tests/test_a.py::Calls::test_calls"];
  assert.deepEqual((await p.run(UNITTEST, { tests })).results, { [tests[0]]: "passed" });
  assert.ok(!existsSync(join(p.root, "imported")));
  assert.deepEqual((await p.run([...UNITTEST, "tests.test_b"], { tests })).results, {});
  const shared = "tests/shared.py::Shared::test_shared";
  assert.deepEqual((await p.run(UNITTEST, { tests: [shared] })).results, { [shared]: "passed" });
});

const DJANGO = {
  "app.py": APP,
  "manage.py": `import os, sys
os.environ["DJANGO_SETTINGS_MODULE"] = "settings"
from django.core.management import execute_from_command_line
if __name__ == "__main__": execute_from_command_line(sys.argv)`,
  "settings.py": `SECRET_KEY = "x"
INSTALLED_APPS = ["django.contrib.contenttypes", "django.contrib.auth"]
DATABASES = {"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": ":memory:"}}`,
  "test_a.py": `import app
from django.contrib.auth.models import User
from django.test import TestCase
class Users(TestCase):
    def setUp(self): app.get("/setUp")
    def test_user(self):
        User.objects.create(username="ada")
        app.get("/body")`,
  "test_b.py": OTHER,
};

test("Django's runner is followed into its workers, and selects, also through its shortcut", async (t) => {
  const p = await project(t, DJANGO);
  const [command, tests] = [[PYTHON, "manage.py", "test", "--parallel", "2"], ["test_a.py::Users::test_user"]];
  const selected = await p.run(command, { tests });
  assert.deepEqual([selected.results, existsSync(join(p.root, "imported"))], [{ [tests[0]]: "passed" }, false]);
  const run = await p.run(command);
  assert.deepEqual(run.results, { [tests[0]]: "passed", "test_b.py::Other::test_other": "passed" });
  assert.deepEqual(phasesOfCalls(run.events), ["/setUp setup", "/body body"]);
  const [runner, ...more] = run.of("runner");
  assert.deepEqual([runner.name, more, run.events.at(-1).type], ["django", [], "runner-end"]);
  assert.notEqual(run.of("test-end")[0].pid, runner.pid);
  assert.deepEqual((await p.run(runner.shortcut.argv, { tests })).results, selected.results);
}, withPython("django"));
