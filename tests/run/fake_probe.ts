// The command only shows its variables and waits, so that a test can speak for its probes, step by step.
import assert from "node:assert/strict";
import { appendFileSync, existsSync, mkdirSync, mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { connect, send, until } from "../support/clients.ts";
import { launch, MAIN, ROOT, RUNTIME } from "../support/processes.ts";
import { hostRun } from "./host_program.ts";

const WAIT = 'pwd > "$1/cwd"; env -0 > "$1/draft"; mv "$1/draft" "$1/env"; until [ -e "$1/done" ]; do sleep 0.02; done';

export const waitingIn = (folder) => ["sh", "-c", WAIT, "sh", folder];

/** Starts a `runOnce` in the project `t.dir`. `probes` may be a function of the folder that its command waits in. */
export function probedRun(t, config = { discover: true }, probes = {}) {
  const folder = mkdtempSync(join(t.dir, "run-"));
  if (typeof probes === "function") probes = probes(folder);
  const options = { root: t.dir, config, command: waitingIn(folder), probes, heard: join(folder, "heard") };
  if (RUNTIME !== "bun") return fakeProbe(t, folder, hostRun(options));
  const result = join(folder, "result");
  const { exited } = launch(t, ["bun", `${ROOT}tests/run/host_program.ts`, JSON.stringify(options), result]);
  return fakeProbe(
    t,
    folder,
    exited.then(({ code, output }) => (assert.equal(code, 0, output), JSON.parse(readFileSync(result)))),
  );
}

/** The same under `chaos-edge run`, whose end gives its output and its exit code. */
export function probedCli(t, config, args = [], options = {}) {
  const folder = mkdtempSync(join(t.dir, "run-"));
  t.file("chaos.yaml", JSON.stringify(config));
  return fakeProbe(t, folder, launch(t, [...MAIN, "run", ...args, "--", ...waitingIn(folder)], options).exited);
}

async function fakeProbe(t, folder, ended) {
  const finish = () => (writeFileSync(join(folder, "done"), ""), ended);
  let early;
  ended.then((result) => early = result);
  t.defer(finish);
  await until(() => early || existsSync(join(folder, "env")), "the command to start", 60_000);
  assert.equal(early, undefined);
  const read = (name) => existsSync(join(folder, name)) ? readFileSync(join(folder, name), "utf8") : "";
  const env = Object.fromEntries(read("env").split("\0").filter(Boolean).map((line) => line.split(/=(.*)/s, 2)));
  const plan = JSON.parse(readFileSync(env.CHAOS_PROBE));
  const emit = (type, fields = {}) => appendFileSync(plan.events, `${JSON.stringify({ type, pid: 1, ...fields })}\n`);
  const probe = {
    env,
    plan,
    read,
    emit,
    finish,
    /** Opens a test, up to its body. */
    begin(test, fields = {}) {
      emit("test-start", { test, file: source(t, test.split("::")[0]), ...fields });
      emit("phase", { test, phase: "body", ...fields });
    },
    end: (test, fields) => emit("test-end", { test, result: "passed", ...fields }),
    /** `sites` are such as `app.py:3`. */
    tell: (method, url, sites = [], fields = {}) => emit("call", { method, url, frames: frames(t, sites), ...fields }),
    async route(host, port, tls = false) {
      const wire = await connect(t, plan.routePort);
      wire.write(`${JSON.stringify({ host, port, tls })}\n`);
      return JSON.parse(await until(() => wire.text.endsWith("\n") && wire.text));
    },
    /** A bare connection to a local server, by way of the proxy. */
    connect: async (port) => connect(t, (await probe.route("127.0.0.1", port)).port),
    /** A whole call, as a probed client makes it. */
    async call(url, sites, { method = "GET", headers, body, ...fields } = {}) {
      const { hostname, host, port, pathname, search } = new URL(url);
      probe.tell(method, url, sites, fields);
      const route = await probe.route(hostname, Number(port || 80));
      assert.ok(route.port || hostname === "127.0.0.1", `${url} was not redirected`);
      return send(route.port ?? port, pathname + search, { method, body, headers: { host, ...headers } });
    },
  };
  return probe;
}

export function frames(t, sites) {
  return sites.map((site) => ({ file: source(t, site.split(":")[0]), line: Number(site.split(":")[1]) }));
}

/** Makes an empty file in the project. */
export function source(t, path) {
  const file = resolve(t.dir, path);
  mkdirSync(dirname(file), { recursive: true });
  appendFileSync(file, "");
  return file;
}
