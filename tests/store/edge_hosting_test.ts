// The edge listener under what a host such as Deno Deploy does around it, and with peers that do not behave.
import assert from "node:assert/strict";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { request } from "node:http";
import process from "node:process";
import { openSocket, pattern, range, send, until } from "../support/clients.ts";
import { EDGE_MAIN as main, launch, MAIN, portOf, RUNTIME } from "../support/processes.ts";
import { respond } from "../support/upstreams.ts";
import { test } from "../support/world.ts";

async function edge(t, { config, reply, env } = {}) {
  const up = await t.upstream(reply);
  t.file("chaos.yaml", JSON.stringify({ target: up.url, ...config }));
  return { ...await t.serve(["--listener", "edge"], { main, env }), up };
}

test("edge: a reader that stalls for a while gets every message", async (t) => {
  const p = await edge(t);
  const socket = await openSocket(t, p.url);
  socket.pause();
  for (const _ of range(40)) await new Promise((sent) => p.up.peers[0].send(pattern(1 << 20), sent));
  socket.resume();
  await until(() => socket.messages.length === 40);
  assert.equal(socket.closeCode, undefined);
});

test("edge: past the backlog's limit both ends are told, and the reader misses nothing before that", async (t) => {
  const p = await edge(t);
  const socket = await openSocket(t, p.url);
  const [sender] = p.up.peers;
  socket.pause();
  for (let i = 0; i < 200 && sender.readyState === sender.OPEN; i++) {
    await new Promise((sent) => sender.send(pattern(1 << 20).fill(i, 0, 1), sent));
  }
  await until(() => sender.closeCode);
  socket.resume();
  await until(() => socket.closeCode);
  assert.deepEqual([socket.closeCode, sender.closeCode % 3000, socket.messages.length >= 64], [1009, 1009, true]);
  assert.deepEqual(socket.messages.map(([first]) => first), range(socket.messages.length));
});

test("edge: stalled readers share one limit, which spares a reader that keeps up", async (t) => {
  const p = await edge(t);
  for (const _ of range(4)) (await openSocket(t, p.url)).pause();
  const [senders, message] = [[...p.up.peers], pattern(1 << 20)];
  const keeping = await openSocket(t, p.url);
  for (const _ of range(60)) await Promise.all(senders.map((one) => new Promise((sent) => one.send(message, sent))));
  await until(() => senders.some(({ closeCode }) => closeCode % 3000 === 1009));
  p.up.peers[4].send(pattern(2 << 20));
  await until(() => keeping.messages.length === 1);
  assert.equal(keeping.closeCode, undefined);
});

test("edge: a client that leaves a silenced WebSocket frees the upstream's", async (t) => {
  const p = await edge(t, { config: { global: [{ websocket: { silenceAfter: 0, direction: "both" } }] } });
  (await openSocket(t, p.url)).close();
  await until(() => p.up.peers[0].closeCode);
});

/** With no store named, Deno 2.5 would open one that outlives the test. */
const onDeploy = (t) => ({ DENO_DEPLOY: "true", CHAOS_STORE: `${t.dir}/kv.db` });

test("on Deploy, the upstream's own word to the CDN is replaced", async (t) => {
  const env = { ...onDeploy(t), CHAOS_HOST: "127.0.0.1" };
  const p = await edge(t, { env, reply: respond({ "Deno-CDN-Cache-Control": "max-age=60" }, "") });
  assert.equal((await p.send("/")).headers["deno-cdn-cache-control"], "no-store");
});

if (!RUNTIME) {
  test("without deno.json, Deno aborts every request that it has answered, which is not taken for leaving", async (t) => {
    const up = await t.upstream((res, req) => req.url === "/wait" || res.write("a", () => res.end("b")));
    const bare = main.toSpliced(2, 0, "--no-config");
    const p = await t.serve(["--listener", "edge", "--target", up.url], { main: bare });
    assert.equal((await p.send("/")).text, "ab");
    const leave = new AbortController();
    fetch(`${p.url}/wait`, { signal: leave.signal }).catch(() => {});
    await until(() => up.seen[1]);
    leave.abort();
    await until(() => up.seen[1].cancelled);
    assert.deepEqual((await p.entries()).map(({ outcome }) => outcome), ["forwarded", "client-left"]);
  });

  test("with the runtime's tracing on, the upstream gets the client's trace headers and no others", async (t) => {
    const collector = await t.upstream();
    const p = await edge(t, { env: { OTEL_DENO: "true", OTEL_EXPORTER_OTLP_ENDPOINT: collector.url } });
    const sent = { traceparent: `00-${"1".repeat(32)}-${"2".repeat(16)}-01`, tracestate: "a=1", baggage: "b=2" };
    await p.send("/", { headers: sent });
    await p.send("/", { headers: sent, body: "hi" });
    await p.send("/");
    const got = p.up.seen.map(({ headers }) => Object.keys(sent).map((name) => headers[name]));
    assert.deepEqual(got, [Object.values(sent), Object.values(sent), Array(3).fill(undefined)]);
  });
}

if (!RUNTIME && process.platform !== "win32") {
  test("on a unix serve address, control routes stay with the proxy and paths reach the upstream whole", async (t) => {
    const [up, socketPath] = [await t.upstream(), `${t.dir}/proxy.sock`];
    const env = { ...onDeploy(t), DENO_SERVE_ADDRESS: `unix:${socketPath}`, CHAOS_TOKEN: "secret" };
    launch(t, [...main, "--target", up.url, "--host", "127.0.0.1", "--port", "0"], { env });
    await until(() => existsSync(socketPath));
    const get = async (path) => {
      const sent = request({ socketPath, path, agent: false, headers: { authorization: "Bearer secret" } }).end();
      const [response] = await once(sent, "response");
      return JSON.parse((await response.toArray()).join(""));
    };
    await get("/users?a=1");
    assert.deepEqual((await get("/_chaos/journal?last=5")).entries.map(({ path }) => path), ["/users"]);
    assert.deepEqual(up.seen.map(({ url }) => url), ["/users?a=1"]);
  });
}

test("on a Deno that is too old for sockets, it says so in place of never answering", async (t) => {
  const run = launch(t, [...main, "--port", "0"]);
  await until(() => run.code !== undefined || run.stdout.includes("listening"));
  if (main === MAIN) assert.equal((await send(await portOf(run), "/users")).status, 200);
  else assert.match(run.output, /too old; upgrade to 2.8 or newer, or use --listener edge/);
});
