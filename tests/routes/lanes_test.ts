import assert from "node:assert/strict";
import { openSocket, range, until } from "../support/clients.ts";
import { failing } from "../support/cluster.ts";
import { fakeClock, test } from "../support/world.ts";

test("the base URL goes before the header, and that before the cookie; the upstream sees none", async (t) => {
  const p = await t.proxy(failing(400));
  for (const id of "abc") await p.lane(id, { global: [{ headerTransform: { request: { set: { "x-in": id } } } }] });
  const cookie = "x=1; chaos-lane=c; not-chaos-lane=2";
  await p.send("/_chaos/via/a?q", { headers: { "x-chaos-lane": "b", cookie } });
  await p.send("/x", { headers: { "x-chaos-lane": "b", cookie } });
  await p.send("/x", { headers: { cookie: "chaos-lane=c" } });
  await p.send("/_chaos/via/a/reload", { json: {} });
  assert.deepEqual(
    p.up.seen.map(({ url, headers }) => [url, headers["x-in"], headers["x-chaos-lane"], headers.cookie]),
    [
      ["/?q", "a", undefined, "x=1; not-chaos-lane=2"],
      ["/x", "b", undefined, "x=1; not-chaos-lane=2"],
      ["/x", "c", undefined, undefined],
      ["/reload", "a", undefined, undefined],
    ],
  );
  assert.deepEqual([(await p.entries("lane=a")).map(({ lane }) => lane), await p.entries()], [["a", "a"], []]);
});

test("lanes made at once keep their own counts, and carry WebSockets", async (t) => {
  const p = await t.proxy(failing(400));
  await Promise.all(
    range(10).map(async (i) => {
      const { url } = (await p.lane(`t${i}`, { global: [{ failFirstN: { n: 1, status: 500 + i } }] })).json;
      assert.deepEqual(await p.statuses(2, new URL(url).pathname), [500 + i, 200]);
    }),
  );
  const socket = await openSocket(t, `${p.url}/_chaos/via/t0/ws`);
  socket.send("hi");
  await until(() => socket.messages[0] === "hi" && p.up.peers[0].path === "/ws");
});

test("a lane follows the default's target unless it has its own, and keeps its counts through a reload", async (t) => {
  const [p, other] = [await t.proxy(), await t.upstream()];
  await p.lane("follows", { global: [{ failFirstN: { n: 1 } }] });
  await p.lane("own", { target: p.up.url });
  await p.send("/_chaos/via/follows/x");
  await p.reload({ target: other.url });
  for (const id of ["follows", "own"]) await p.send(`/_chaos/via/${id}/${id}`);
  assert.deepEqual([other, p.up].map(({ seen }) => seen.map(({ url }) => url)), [["/follows"], ["/own"]]);
});

test("a lane expires unless it is renewed, and one made again starts afresh", async (t) => {
  const clock = fakeClock();
  const p = await t.proxy({}, { now: clock.now });
  await p.lane("a");
  clock.ms += 3_599_999;
  assert.equal((await p.send("/_chaos/via/a/x")).status, 200);
  await p.lane("a", { ttlMs: "1s" });
  const { cursor } = await p.api("journal?lane=a");
  assert.deepEqual((await p.api("lanes")).lanes.map(({ version, expiresAt }) => [version, Date.parse(expiresAt)]), [[
    2,
    clock.ms + 1000,
  ]]);

  clock.ms += 1000;
  const gone = await p.send("/_chaos/via/a/x");
  assert.deepEqual([gone.status, gone.headers["x-chaos-error"], (await p.api("lanes")).lanes], [
    400,
    "unknown-lane",
    [],
  ]);
  assert.deepEqual([(await p.lane("a")).json.version, await p.entries("lane=a")], [1, []]);
  assert.equal((await p.send(`/_chaos/journal?lane=a&after=${cursor}`)).status, 400);
});

test("there are at most 1,000 lanes, and expired ones make room", async (t) => {
  const clock = fakeClock();
  const p = await t.proxy({}, { now: clock.now });
  for (const i of range(1000)) assert.equal((await p.lane(`l${i}`, { ttlMs: i === 0 ? 1 : 1000 })).status, 200);
  assert.match((await p.lane("more")).json.error, /1000 lanes/);
  assert.equal((await p.lane("l5")).status, 200);
  clock.ms += 1;
  assert.equal((await p.lane("more")).status, 200);
});

test("a bad id, cursor or filter is refused in the one shape", async (t) => {
  const p = await t.proxy();
  assert.equal((await p.lane("x".repeat(64))).status, 200);
  const refused = [
    ...["x".repeat(65), "a%20b", "a/b", "%C3%A9"].map((id) => [400, p.lane(id)]),
    ...["after=nope", "limit=0", "limit=1.5", "faulted=yes", "lane=", "lanes=a", "limit=1&limit=2"].map((
      query,
    ) => [400, p.send(`/_chaos/journal?${query}`)]),
    [400, p.send("/_chaos/verdict?format=xml")],
    [400, p.send("/_chaos/events?after=1")],
    ...["stats?lane=no", "lanes/no", "nothing"].map((path) => [404, p.send(`/_chaos/${path}`)]),
    [404, p.send("/_chaos/lanes/no", { method: "DELETE" })],
    [405, p.send("/_chaos/reset")],
    [405, p.send("/_chaos/lanes/a", { method: "POST" })],
    [404, p.send("/reload?lane=none", { json: {} })],
  ];
  for (const [status, pending] of refused) {
    const { json, ...reply } = await pending;
    assert.deepEqual(
      [reply.status, json.ok, typeof json.error, json.issues],
      [status, false, "string", []],
      json.error,
    );
  }
  assert.equal((await p.api("lanes")).lanes.length, 1);
});

test("a lane cookie that names a port is for that proxy alone", async (t) => {
  const p = await t.proxy();
  for (const [id, status] of [["a", 501], ["b", 502]]) await p.lane(id, failing(status));
  const status = async (cookie, host = `localhost:${p.port}`) =>
    (await p.send("/x", { headers: { cookie, host } })).status;
  assert.equal(await status(`chaos-lane=b; chaos-lane-${p.port}=a`), 501);
  assert.equal(await status(`chaos-lane-${p.port}=gone`), 400);
  assert.equal(await status("chaos-lane-1=gone; chaos-lane=b"), 502);
  assert.equal(await status("chaos-lane-0=a", "proxy.test"), 501);
  assert.equal(await status(`chaos-lane-${p.port}=a`, "localhost:3000"), 501);
  assert.equal(await status(`x=1; chaos-lane-1=a; chaos-lane-${p.port}=gone`, "localhost:3000"), 200);
  assert.deepEqual(p.up.seen.map(({ headers }) => headers.cookie), ["x=1"]);
});
