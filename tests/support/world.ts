import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import process from "node:process";
import { startServer } from "../../src/mod.ts";
import { send, sleep } from "./clients.ts";
import { isInstalled, launch, MAIN, portOf, RUNTIME } from "./processes.ts";
import { startUpstream } from "./upstreams.ts";

/**
 * A test with a `World`, and with Deno's checks for leaked timers and sockets on. One that `needs` a program is ignored
 * where that is missing, as is one that `lacks` anything else, except in CI.
 */
export function test(name, body, { needs = [], lacks = [] } = {}) {
  const missing = [...needs.filter((program) => !isInstalled(program)), ...lacks];
  const ignore = missing.length > 0 && !process.env.CI;
  Deno.test({
    name: ignore ? `${name} (install ${missing.join(" and ")})` : name,
    ignore,
    sanitizeOps: true,
    sanitizeResources: true,
    async fn() {
      const world = new World();
      try {
        await body(world);
      } finally {
        await world.close();
      }
    },
  });
}

/** What one test sets up, all of it removed when the test ends. */
class World {
  #cleanups = [];
  #dir;
  #files = 0;

  get dir() {
    return this.#dir ??= mkdtempSync(join(tmpdir(), "chaos-edge-test-"));
  }

  defer(cleanup) {
    this.#cleanups.push(cleanup);
  }

  file(name, content) {
    writeFileSync(join(this.dir, name), content);
    return join(this.dir, name);
  }

  upstream(reply, tls) {
    return startUpstream(this, reply, tls);
  }

  /** Runs the command line to its end. */
  cli(args, options) {
    return launch(this, [...MAIN, ...args], options).exited;
  }

  /** Starts the command line, on a free port. */
  async serve(args = [], options = {}) {
    const run = launch(this, [...options.main ?? MAIN, ...args, "--port", "0"], options);
    return { ...driver(await portOf(run)), run };
  }

  /** A proxy in front of `up`, or of a new upstream that answers with `reply`. Other options are `startServer`'s. */
  async proxy(config = {}, { up, reply, ...options } = {}) {
    if (!RUNTIME || Object.keys(options).length > 0) return await this.library(config, { up, reply, ...options });
    up ??= await this.upstream(reply);
    const file = this.file(`chaos-${++this.#files}.json`, JSON.stringify({ target: up.url, ...config }));
    const { port } = await this.serve(["--config", file]);
    return driver(port, up);
  }

  /** The same, always in this process. */
  async library(config = {}, { up, reply, ...options } = {}) {
    up ??= await this.upstream(reply);
    const server = await startServer({ target: up.url, port: 0, ...config }, options);
    // Clients that the test left open go first, so that closing has nothing to wait for.
    this.#cleanups.unshift(server.close);
    return { ...driver(server.port, up), server };
  }

  /** A proxy with these global rules. */
  rules(...global) {
    return this.proxy({ global });
  }

  async close() {
    for (const cleanup of this.#cleanups.reverse()) await cleanup();
    if (this.#dir) rmSync(this.#dir, { recursive: true, force: true });
    // Closed sockets report back a moment later.
    await sleep(10);
  }
}

export function driver(port, up) {
  const call = (path, options) => send(port, path, options);
  const api = async (path) => (await call(`/_chaos/${path}`)).json;
  return {
    port,
    up,
    url: `http://127.0.0.1:${port}`,
    send: call,
    api,
    reload: (config, headers) => call("/reload", { json: { target: up?.url ?? "demo", ...config }, headers }),
    lane: (id, config = {}, headers) => call(`/_chaos/lanes/${id}`, { method: "PUT", json: config, headers }),
    entries: async (query = "") => (await api(`journal?${query}`)).entries,
    lastEntry: async () => (await api("journal?last=1")).entries[0],
    async statuses(n, path = "/x", options) {
      const all = [];
      for (let i = 0; i < n; i++) all.push((await call(path, options)).status);
      return all;
    },
  };
}

/** A clock for `startServer` that moves only when told. */
export function fakeClock() {
  const clock = { ms: Date.UTC(2030, 0, 1), now: () => clock.ms };
  return clock;
}
