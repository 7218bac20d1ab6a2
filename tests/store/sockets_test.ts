import assert from "node:assert/strict";
import { openSocket, until } from "../support/clients.ts";
import { cluster } from "../support/cluster.ts";
import { test } from "../support/world.ts";

test("every instance learns what became of a WebSocket after its handshake was stored", async (t) => {
  const up = await t.upstream();
  const config = { target: up.url, routes: { "/mute": [{ websocket: { delayMs: 1, silenceAfter: 1 } }] } };
  const [a, b] = await cluster(t, 2, config);
  const states = async (proxy) =>
    (await proxy.entries()).map(({ id, outcome, spoiled, websocket }) => [id, outcome, spoiled, websocket?.closedBy]);
  const reaches = (proxy, wanted) => until(async () => `${await states(proxy)}` === `${wanted}`);

  await openSocket(t, `${a.url}/killed`);
  const muted = await openSocket(t, `${a.url}/mute`);
  await reaches(b, [[1, "forwarded", false, undefined], [2, "forwarded", false, undefined]]);
  muted.send("one");
  await reaches(b, [[1, "forwarded", false, undefined], [2, "forwarded", true, undefined]]);
  up.peers[0]._socket.destroy();
  const ended = [[1, "upstream-error", false, "upstream"], [2, "forwarded", true, undefined]];
  await reaches(b, ended);
  assert.deepEqual(await states(a), ended);

  // News takes no id, and is there for an instance that comes later.
  await a.send("/users");
  const [late] = await cluster(t, 1, config);
  await reaches(late, [...ended, [3, "forwarded", false, undefined]]);
  assert.equal((await late.entries())[0].websocket.closeCode, 1006);
});
