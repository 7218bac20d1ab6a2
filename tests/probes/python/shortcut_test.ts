import assert from "node:assert/strict";
import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { until } from "../../support/clients.ts";
import { isAlive } from "../../support/processes.ts";
import { test } from "../../support/world.ts";
import { APP, project, pytest, withPython } from "./support.ts";

const SUITE = {
  "app.py": `${APP}\nloaded_in = os.getpid()\ncalls = []`,
  "test_a.py": `import os, signal, subprocess, sys, time, app, pytest
early = "wave" in sys.modules
import wave
def test_state():
    app.calls.append(app.get("/x"))
    assert (app.calls, app.loaded_in) == ([200], os.getpid())
    print("\\nsaw", early, os.environ.get("WORD"), os.getppid())
def test_word():
    assert os.environ.get("WORD") != "fail"
    if os.environ.get("WORD") == "die": os.kill(os.getpid(), signal.SIGTERM)
    if os.environ.get("WORD") == "hang":
        sleeper = subprocess.Popen(["sleep", "600"])
        with open("pids", "w") as file: print(os.getpid(), sleeper.pid, file=file)
        time.sleep(600)`,
};

async function shortcutOf(t, files = SUITE) {
  const p = await project(t, files);
  const flags = ["-s", "-W", "error::pytest.PytestWarning", "-p", "pytest_timeout"];
  const [{ shortcut }] = (await p.run(pytest(...flags))).of("runner");
  const options = (name, WORD) => ({
    tests: [`test_a.py::${name}`],
    cwd: shortcut.cwd,
    env: { ...shortcut.env, WORD },
  });
  const saw = async (word) =>
    /^saw (.*)/m.exec((await p.run(shortcut.argv, options("test_state", word))).stdout)[1].split(" ");
  return { p, argv: shortcut.argv, options, saw };
}

const NEEDS = withPython("pytest", "pytest_timeout");

test("runs through the shortcut share the libraries, and have their own project code, variables and end", async (t) => {
  const { p, argv, options, saw } = await shortcutOf(t);
  const [one, two] = await Promise.all([saw("one"), saw("two")]);
  const server = one[2];
  assert.deepEqual([one, two], [["True", "one", server], ["True", "two", server]]);
  assert.doesNotMatch(readFileSync(`/proc/${server}/environ`, "latin1"), /CHAOS_(EDGE_RUN|PROBE)/);
  const failed = await p.run(argv, { ...options("test_word", "fail"), code: 1 });
  assert.equal(failed.errorOf("test_word").isAssertion, true);
  await p.run(argv, { ...options("test_word", "die"), code: "SIGTERM" });
  rmSync(p.cache, { recursive: true });
  await until(() => !isAlive(server));
}, NEEDS);

test("killing the shortcut ends the test's process and those that it started", async (t) => {
  const { p, argv, options, saw } = await shortcutOf(t);
  const { child } = p.start(argv, options("test_word", "hang"));
  const pids = () => existsSync(join(p.root, "pids")) ? readFileSync(join(p.root, "pids"), "utf8").match(/\d+/g) : null;
  await until(() => pids()?.length === 2, "the test to start", 60_000);
  assert.ok(pids().every(isAlive));
  await child.kill();
  await until(() => !pids().some(isAlive));
  assert.equal((await saw("after"))[0], "True");
}, NEEDS);

test("where a library starts a thread as it is imported, the shortcut starts Python afresh", async (t) => {
  const { saw } = await shortcutOf(t, {
    ...SUITE,
    "conftest.py": "import threaded",
    "site-packages/threaded.py":
      "import threading, time\nthreading.Thread(target=time.sleep, args=[600], daemon=True).start()",
  });
  assert.deepEqual([(await saw("one"))[0], (await saw("two"))[0]], ["False", "False"]);
}, NEEDS);
