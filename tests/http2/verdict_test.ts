import assert from "node:assert/strict";
import { range, sleep } from "../support/clients.ts";
import { answerCall, http2Upstream, messages, rpc, session } from "../support/http2.ts";
import { test } from "../support/world.ts";

const FIRST = { first: 1, per: "operation" };

async function findingsOf(t, config, play, trailers) {
  const up = await http2Upstream(t, (stream) => answerCall(stream, messages("a"), trailers));
  const p = await t.proxy(config, { up });
  await play(session(t, p.url));
  return (await p.api("verdict")).findings.map(({ kind, message }) => `${kind}: ${message}`).join("\n");
}

const times = (n, ...call) => async (client) => {
  for (const _ of range(n)) await rpc(client, ...call);
};

test("a gRPC write that lost its answer may be sent again only under a key", async (t) => {
  const losses = [{ grpc: { phase: "response" } }, { grpc: { afterMessages: 1 } }, {
    dropConnection: { phase: "response" },
  }];
  for (const loss of losses) {
    const found = await findingsOf(t, { global: [{ when: FIRST, ...loss }] }, async (client) => {
      await times(2, "Pay")(client);
      await times(2, "Order", "q", { "idempotency-key": "0f8fad5b-d9cb-469f" })(client);
      for (const read of ["GetCart", "WatchCart"]) await times(2, read)(client);
    });
    assert.match(found, /^duplicate-write: POST \/shop.Cart\/Pay[^\n]*$/);
  }
  assert.equal(await findingsOf(t, { global: [{ when: FIRST, grpc: {} }] }, times(2, "Pay")), "");
  assert.match(await findingsOf(t, {}, times(2, "Pay"), { "grpc-status": "4" }), /^duplicate-write/);
});

test("a duplicate write in protobuf says that a key in the message is unseen, and its waivers work", async (t) => {
  const global = [{ when: { first: 1, per: "url" }, dropConnection: { phase: "response" } }];
  const p = await t.proxy({ global, upstream: { http2: true } }, { up: await http2Upstream(t) });
  const client = session(t, p.url);
  for (const [i, type] of ["grpc", "x-protobuf", "octet-stream"].entries()) {
    await times(2, `Pay${i}`, "q", { "content-type": `application/${type}` })(client);
  }
  const fixes = (await p.api("verdict")).findings.map(({ fix }) =>
    /request_id, cannot be seen.*verdict.ignore/.test(fix)
  );
  assert.deepEqual(fixes, [true, true, false]);
  const route = "POST /shop.Cart/Pay";
  for (const verdict of [{ ignore: [{ kind: "duplicate-write", route }] }, { reads: [route] }]) {
    assert.equal(await findingsOf(t, { global, verdict }, times(2, "Pay")), "");
  }
});

test("pushback counts as Retry-After does, from a fault or in the upstream's trailers", async (t) => {
  const pushback = (retryPushbackMs) => ({ global: [{ when: FIRST, grpc: { retryPushbackMs } }] });
  const ignored = /^ignored-retry-after: .* grpc-retry-pushback-ms asked for 60000 ms$/;
  assert.match(await findingsOf(t, pushback("1m"), times(2, "Get")), ignored);
  const trailers = { "grpc-status": "8", "grpc-retry-pushback-ms": "60000" };
  assert.match(await findingsOf(t, {}, times(2, "Get"), trailers), ignored);
  const obedient = async (client) => [await rpc(client, "Get"), await sleep(100), await rpc(client, "Get")];
  assert.equal(await findingsOf(t, pushback(100), obedient), "");
});

test("a negative pushback forbids a retry, and one of zero allows it at once", async (t) => {
  const trailers = (ms) => ({ "grpc-status": "14", "grpc-retry-pushback-ms": ms });
  assert.match(
    await findingsOf(t, {}, times(2, "Get"), trailers("-1")),
    /^ignored-retry-after: .* asked for no retry$/,
  );
  assert.equal(await findingsOf(t, {}, times(1, "Get"), trailers("-1")), "");
  assert.equal(await findingsOf(t, {}, times(2, "Get"), trailers("0")), "");
});

test("a gRPC status is judged as the HTTP status that means the same", async (t) => {
  const verdict = { expect: { maxAttempts: 2, noRetryOn: [400] } };
  const after = (status) => findingsOf(t, { verdict }, times(3, "Get"), { "grpc-status": status });
  assert.match(await after("14"), /^too-many-attempts/);
  assert.match(await after("3"), /^retried-permanent-error: .* after INVALID_ARGUMENT, gRPC's 400/);
  assert.deepEqual([await after("5"), await after("0")], ["", ""]);
});

test("parallel calls on one connection are not taken for retries", async (t) => {
  const burst = (client) => Promise.all(range(30).map(() => rpc(client, "Pay")));
  const global = [{ when: { first: 10 }, grpc: { phase: "response", retryPushbackMs: 1000 } }];
  assert.equal(await findingsOf(t, { global }, burst), "");
});
