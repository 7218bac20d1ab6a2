// Stands in for chaos-edge, so that the tests see the probe's own events.
import assert from "node:assert/strict";
import { cpSync, existsSync, mkdirSync, readFileSync, realpathSync, writeFileSync } from "node:fs";
import net from "node:net";
import { dirname, join, relative } from "node:path";
import { createAuthority, signerOf } from "../../../src/net/tls/authority.ts";
import { probeEvent } from "../../../src/run/probes/protocol.ts";
import { PYTHON } from "../../clients/python.ts";
import { launch, ROOT } from "../../support/processes.ts";
import { listening } from "../../support/upstreams.ts";

export { PYTHON, withPython } from "../../clients/python.ts";

export const PROJECT = `${ROOT}tests/probes/python/project`;
export const PROXY_URL = "http://127.0.0.1:9";

export const ENV = {
  PYTEST_DISABLE_PLUGIN_AUTOLOAD: "1",
  AWS_ACCESS_KEY_ID: "dummy",
  AWS_SECRET_ACCESS_KEY: "dummy",
  AWS_DEFAULT_REGION: "eu-west-1",
  AWS_CONFIG_FILE: "/dev/null",
  AWS_SHARED_CREDENTIALS_FILE: "/dev/null",
  AWS_EC2_METADATA_DISABLED: "true",
  PYTHONDONTWRITEBYTECODE: undefined,
  ...Object.fromEntries(
    ["HTTP", "HTTPS", "ALL", "NO"].flatMap((name) => [`${name}_PROXY`, `${name.toLowerCase()}_proxy`])
      .map((name) => [name, undefined]),
  ),
};

export const pytest = (...args) => [PYTHON, "-m", "pytest", "-q", ...args];

/**
 * Writes a project. Its clients are redirected from port 80 of any host to `plain`, from 443 to `secure`, and from the
 * ports in `routes`. `API` is such a URL. Libraries go in `site-packages/`.
 */
export async function project(t, files) {
  const dir = realpathSync(t.dir);
  const [root, cache, probe] = ["project", "cache", "probe"].map((name) => join(dir, name));
  cpSync(`${ROOT}src/run/probes/python`, probe, { recursive: true });
  mkdirSync(cache);
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    writeFileSync(join(root, name), text);
  }
  const ca = await createAuthority();
  const identity = await (await signerOf(ca))(["api.test", "localhost"]);
  const [plain, secure] = [await t.upstream(), await t.upstream(undefined, identity)];
  const [routes, questions] = [{ 80: plain.port, 443: secure.port }, []];
  const router = net.createServer((socket) =>
    socket.once("data", (line) => {
      const question = JSON.parse(line);
      questions.push(question);
      socket.end(
        `${JSON.stringify(question.port in routes ? { port: routes[question.port], tls: question.tls } : {})}\n`,
      );
    })
  );
  const shared = { routePort: (await listening(t, router)).port, root, cache, caFile: t.file("ca.pem", ca.cert) };
  let runs = 0;

  function start(command, { tests, repeat, liftLimits = false, env, cwd = root } = {}) {
    const file = join(dir, `events-${++runs}`);
    const chosen = tests?.map((id) => ({ id, file: join(root, id.split("::")[0]) }));
    const plan = { ...shared, events: file, proxyUrl: PROXY_URL, tests: chosen, repeat, liftLimits };
    const own = {
      PYTHONPATH: `${probe}:${root}/site-packages`,
      CHAOS_PROBE: t.file(`plan-${runs}.json`, JSON.stringify(plan)),
    };
    const child = launch(t, command, { cwd, env: { ...ENV, API: "http://localhost", ...env, ...own } });
    const events = () =>
      (existsSync(file) ? readFileSync(file, "utf8") : "").split("\n").filter(Boolean)
        .map((line) => probeEvent.parse(JSON.parse(line)));
    return { child, events };
  }

  /** Runs a command to its end, which must be `code`, and with no `note` unless `notes` is set. */
  async function run(command, { code = 0, notes = false, ...options } = {}) {
    const started = start(command, options);
    const { code: actual, output, stdout } = await started.child.exited;
    const events = started.events();
    const of = (type) => events.filter((event) => event.type === type);
    assert.equal(actual, code, output);
    if (!notes) assert.deepEqual(of("note"), []);
    const results = Object.fromEntries(of("test-end").map(({ test, result }) => [test, result]));
    const errorOf = (name) => of("test-end").find(({ test }) => test.endsWith(name)).error;
    return { output, stdout, events, of, results, errorOf };
  }

  /** The project's own frames, each as the text of its line. */
  const linesOf = ({ frames }) =>
    frames.filter(({ file }) => file.startsWith(root))
      .map(({ file, line }) => files[relative(root, file)].split("\n")[line - 1].trim());

  return { root, cache, plain, secure, identity, routes, questions, start, run, linesOf };
}

/** Each call's path, with the phase that its process was in. */
export function phasesOfCalls(events) {
  const phases = {};
  return events.flatMap(({ type, pid, phase, url }) => {
    phases[pid] = { "test-start": "setup", phase, "test-end": "between" }[type] ?? phases[pid];
    return type === "call" ? `${new URL(url).pathname} ${phases[pid] ?? "between"}` : [];
  });
}

export const APP = `import os, urllib.request
def get(path):
    with urllib.request.urlopen(os.environ["API"] + path, timeout=30) as response:
        return response.status
`;
