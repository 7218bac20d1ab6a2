import assert from "node:assert/strict";
import { gzipSync } from "node:zlib";
import { openSocket, pattern, until } from "../support/clients.ts";
import { test } from "../support/world.ts";

const post = (p, route, json) => p.send(`/_chaos/${route}`, { method: "POST", json });
const ended = (p, n, query) => until(async () => (await p.entries(query))[n - 1], `entry ${n}`);

test("a request is sent again byte for byte, through its lane's rules, and is not judged", async (t) => {
  const p = await t.proxy();
  await p.lane("a", { global: [{ fail: { phase: "response" } }] });
  const headers = { Authorization: "Bearer hunter2", "content-encoding": "gzip" };
  await p.send("/_chaos/via/a/x/../pay?key=hunter2", { body: gzipSync('{"password":"hunter2"}'), headers });
  assert.equal((await post(p, "journal/1/resend?lane=a")).status, 200);
  const { byHand, status } = await ended(p, 2, "lane=a");
  const [first, again] = p.up.seen.map(({ method, url, rawHeaders, body }) => [method, url, rawHeaders, body]);
  assert.deepEqual([again, byHand, status], [first, true, 503]);
  assert.deepEqual((await p.api("verdict?lane=a")).findings, []);
});

test("what could not be sent as it was is refused, and says why", async (t) => {
  const p = await t.proxy({ capture: { bodyBytes: 10 } });
  await p.send("/long", { body: pattern(11) });
  await p.send("/x", { headers: { "x-chaos-lane": "none" } });
  await openSocket(t, p.url);
  await p.send("/x", { method: "POST", body: "a", headers: { "transfer-encoding": "chunked", trailer: "x-sum" } });
  const reasons = [/not kept whole/, /lane that does not exist/, /upgrade/, /trailers/, /no entry 5/];
  for (const [i, why] of reasons.entries()) {
    assert.match((await post(p, `journal/${i + 1}/resend`)).json.error, why);
  }
  const bad = [{}, { path: "x" }, { path: "/_chaos/via/a/x" }, { path: "/", method: "G T" }, {
    path: "/",
    service: "s",
  }];
  for (const json of bad) assert.equal((await post(p, "send", json)).status, 400);
  assert.equal(p.up.seen.length, 2);
});

test("a request by hand reaches the target or a service, and one that hangs ends with the proxy", async (t) => {
  const [users, pay] = [await t.upstream(), await t.upstream()];
  const services = { users: { target: users.url }, pay: { host: "pay.test", target: pay.url } };
  const p = await t.proxy({ services });
  for (const [i, service] of [undefined, "users", "pay"].entries()) {
    await post(p, "send", { method: "POST", path: "/é x?a=1#b", service });
    await ended(p, 2 * i + 1);
    await post(p, `journal/${2 * i + 1}/resend`);
    assert.equal((await ended(p, 2 * i + 2)).service, service ?? null);
  }
  for (const { seen } of [p.up, users, pay]) {
    assert.deepEqual(seen.map(({ url }) => url), Array(2).fill("/%C3%A9%20x?a=1"));
  }
  const [{ url }] = (await p.api("health")).services;
  const { entries } = (await p.api("journal.har")).log;
  assert.deepEqual([0, 2, 4].map((i) => entries[i].request.url.replace(/\/%C3.*/, "")), [
    p.url,
    url,
    "https://pay.test",
  ]);

  await p.reload({});
  assert.match((await post(p, "journal/5/resend")).json.error, /not one host that is intercepted/);
  assert.match((await post(p, "journal/3/resend")).json.error, /no longer has/);
  await p.reload({ global: ["hang"] });
  await post(p, "send", { path: "/" });
  assert.equal((await p.api("open")).total, 1);
});
