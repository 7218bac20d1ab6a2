import assert from "node:assert/strict";
import { ServerClient } from "../../src/engine/store/kv/server_client.ts";
import { until } from "../support/clients.ts";
import { failing } from "../support/cluster.ts";
import { http2Upstream } from "../support/http2.ts";
import { KvServer } from "../support/kv_server.ts";
import { RUNTIME } from "../support/processes.ts";
import { startRawUpstream } from "../support/upstreams.ts";
import { test } from "../support/world.ts";

function clientOf(t) {
  const client = new ServerClient();
  t.defer(() => client.close());
  return (url) => client.fetch(url, { method: "POST", headers: { authorization: "Bearer x" }, body: "asked" });
}

// Deno's own client speaks only HTTP/2.
for (const version of RUNTIME ? ["HTTP/2", "HTTP/1.1"] : ["HTTP/2"]) {
  test(`a KV server that speaks only ${version} is used, and again after it has dropped its connections`, async (t) => {
    const kv = new KvServer(t);
    const front = await kv.speakOnly(t, version);
    const p = await kv.join(t);
    assert.equal((await p.lane("a", failing(418))).status, 200);
    front.hangUp();
    await until(async () => (await p.lane("a", failing(419))).status === 200);
    assert.equal((await p.send("/_chaos/via/a/")).status, 419);
  });
}

test("on HTTP/2, a store's write that loses its connection is not sent again, and the next call connects anew", async (t) => {
  const up = await http2Upstream(t, (stream, { headers, body }) => {
    if (headers[":path"] === "/atomic_write") return up.hangUp();
    stream.respond({ "content-type": "application/json" });
    stream.end(JSON.stringify([headers.authorization, String(body)]));
  });
  const post = clientOf(t);
  const response = await post(`${up.url}/db?a=1`);
  assert.deepEqual(
    [response.url, response.headers.get("content-type"), await response.json()],
    [`${up.url}/db?a=1`, "application/json", ["Bearer x", "asked"]],
  );
  await assert.rejects(post(`${up.url}/atomic_write`));
  assert.equal((await post(`${up.url}/snapshot_read`)).status, 200);
  assert.deepEqual(up.seen.map(({ headers }) => headers[":path"]), ["/db?a=1", "/atomic_write", "/snapshot_read"]);
});

test("on HTTP/1.1, a store's refusal is passed on, and a write that fails is not tried on HTTP/2", async (t) => {
  const refusal = "HTTP/1.1 401 Unauthorized\r\nconnection: close\r\ncontent-length: 9\r\n\r\nbad token";
  const up = await startRawUpstream(t, (socket, text) => socket.end(text.includes("atomic_write") ? "" : refusal));
  const post = clientOf(t);
  await assert.rejects(post(`${up.url}/atomic_write`));
  assert.deepEqual(up.received.join("").match(/^(POST|PRI) \S+/gm), ["POST /atomic_write"]);
  const response = await post(up.url);
  assert.deepEqual([response.status, await response.text()], [401, "bad token"]);
});
