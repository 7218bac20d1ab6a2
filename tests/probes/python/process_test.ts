import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { test } from "../../support/world.ts";
import { APP, project, pytest, PYTHON, withPython } from "./support.ts";

test("the probe imports nothing that a program could mind, and writes nothing into the project", async (t) => {
  const p = await project(t, { "app.py": "import sys; print(*sys.modules)" });
  const modules = async (...flags) => (await p.run([PYTHON, ...flags, "app.py"])).stdout.trim().split(" ");
  const alone = await modules("-E");
  const added = (await modules()).filter((name) => !alone.includes(name));
  const heavy = /^(json|re|ssl|socket|typing|threading|asyncio)$/;
  assert.deepEqual(added.filter((name) => heavy.test(name)), []);
  assert.ok(added.includes("chaos_edge_probe.adapters"));
  assert.deepEqual(readdirSync(p.root), ["app.py"]);
});

test("gevent can still come first, and its sockets are redirected", async (t) => {
  const p = await project(t, {
    "app.py": `from gevent import monkey; monkey.patch_all()
import gevent, requests
jobs = [gevent.spawn(lambda url: requests.get(url).status_code, url) for url in ("http://api.test/", "https://api.test/")]
print([job.get() for job in jobs])`,
  });
  const run = await p.run([PYTHON, "-W", "error::RuntimeWarning", "app.py"]);
  assert.equal(run.output, "[200, 200]\n");
  const ports = [...p.plain.seen, ...p.secure.seen].map(({ port }) => port);
  assert.deepEqual(run.of("call").map(({ localPort }) => localPort).sort(), ports.sort());
}, withPython("gevent", "requests"));

test("forks and subprocesses name their parents, even with an environment of their own", async (t) => {
  const p = await project(t, {
    "app.py": APP,
    "main.py": `import os, subprocess, sys, app
def child(path, **env):
    subprocess.run([sys.executable, "-c", f"import app; app.get('{path}')"], check=True, **env)
if os.fork() == 0:
    os.closerange(3, 256)
    app.get("/fork")
    os._exit(0)
os.wait()
child("/inherited")
child("/own-path", env={**os.environ, "PYTHONPATH": "."})
child("/own-env", env={"API": os.environ["API"]})`,
  });
  const run = await p.run([PYTHON, "main.py"]);
  const [main, ...others] = run.of("process");
  assert.deepEqual(others.map(({ parent }) => parent), Array(4).fill(main.pid));
  assert.deepEqual(run.of("call").map(({ pid }) => pid), others.map(({ pid }) => pid));
});

test("it works under pyfakefs, freezegun, pytest-socket and warnings as errors", async (t) => {
  const p = await project(t, {
    "app.py": APP,
    "test_app.py": `import app, freezegun, pytest, pytest_socket
@pytest.mark.enable_socket
def test_fake_files(fs):
    with freezegun.freeze_time("2001-01-01"):
        assert app.get("/fake") == 200
@pytest.mark.filterwarnings("ignore")
def test_blocked():
    with pytest.raises(pytest_socket.SocketBlockedError):
        app.get("/blocked")
@pytest.mark.allow_hosts(["127.0.0.1", "::1"])
def test_allowed():
    assert app.get("/allowed") == 200`,
  });
  const run = await p.run(
    pytest("-W", "error", "-p", "pyfakefs.pytest_plugin", "-p", "pytest_socket", "--disable-socket"),
  );
  assert.deepEqual(Object.values(run.results), ["passed", "passed", "passed"]);
  assert.deepEqual(run.of("call").map(({ url }) => url), ["http://localhost/fake", "http://localhost/allowed"]);
}, withPython("pytest", "pyfakefs", "freezegun", "pytest_socket"));

test("a library that does not fit gets a note, and runs as it is", async (t) => {
  const p = await project(t, {
    "aiohttp/__init__.py": "",
    "aiohttp/connector.py": "value = 1",
    "app.py": "from aiohttp import connector; print(connector.value, type(connector.__loader__).__name__)",
  });
  const run = await p.run([PYTHON, "app.py"], { notes: true });
  assert.equal(run.output, "1 SourceFileLoader\n");
  assert.match(run.of("note")[0].message, /does not fit this release of aiohttp\.connector/);
});
