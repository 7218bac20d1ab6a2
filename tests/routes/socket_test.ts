import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { once } from "node:events";
import { openSocket, until } from "../support/clients.ts";
import { EDGE_MAIN, RUNTIME } from "../support/processes.ts";
import { test } from "../support/world.ts";

async function control(t, p, ...rest) {
  const socket = await openSocket(t, `${p.url}/_chaos/socket`, ...rest);
  const pieces = (id) => socket.messages.filter((data) => Buffer.isBuffer(data) && data.readUInt32BE() === id);
  const text = (id) => Buffer.concat(pieces(id).map((data) => data.subarray(4))).toString();
  let lastId = 100;
  const call = async (route, more) => {
    const id = ++lastId;
    socket.send(JSON.stringify({ id, route, ...more }));
    await until(() => pieces(id).at(-1)?.length === 4);
    const head = socket.messages.find((data) => typeof data === "string" && JSON.parse(data).id === id);
    return { status: JSON.parse(head).status, text: text(id) };
  };
  return { socket, text, call };
}

const YAML = { "content-type": "application/yaml" };

for (const listener of RUNTIME === "node" ? ["socket"] : ["socket", "edge"]) {
  test(`one WebSocket carries calls and a stream side by side, on the ${listener} listener`, async (t) => {
    const p = await t.serve(
      ["--target", "demo", "--listener", listener],
      listener === "edge" ? { main: EDGE_MAIN } : {},
    );
    const { socket, text, call } = await control(t, p, ["chaos-edge"]);
    socket.send(JSON.stringify({ id: 1, route: "events" }));
    const body = `target: demo\n# ${"é".repeat(200_000)}\n`;
    const stale = await call("reload", { method: "POST", headers: { ...YAML, "if-match": '"9"' }, body });
    const applied = await call("reload", { method: "POST", headers: YAML, body });
    assert.deepEqual([stale.status, applied.status, JSON.parse((await call("config")).text).yaml], [412, 200, body]);
    await until(() => text(1).includes('"version":2'));
    for (const route of ["via/a/users", "../users", "nothing"]) assert.equal((await call(route)).status, 404, route);
    assert.deepEqual(await p.entries(), []);

    socket.send(JSON.stringify({ id: 2, route: "config", headers: { host: "elsewhere.test" } }));
    assert.equal(await until(() => socket.closeCode), 1008);
  });
}

test("the WebSocket has the guards of the other control routes", async (t) => {
  const [open, locked] = [await t.proxy(), await t.proxy({}, { token: "sesame" })];
  const bearer = (token) => ["chaos-edge", `bearer.${Buffer.from(token).toString("hex")}`];
  await assert.rejects(control(t, open, { origin: "http://other.test" }), /403/);
  await assert.rejects(control(t, open, { headers: { host: "other.test" } }), /403/);
  await assert.rejects(control(t, locked), /401/);
  await assert.rejects(control(t, locked, bearer("wrong")), /401/);
  await assert.rejects(control(t, locked, bearer("sesame"), { origin: "http://other.test" }), /403/);
  assert.equal((await open.send("/_chaos/socket")).status, 400);

  const { socket, call } = await control(t, locked, bearer("sesame"), { origin: locked.url });
  assert.deepEqual([socket.protocol, (await call("config")).status], ["chaos-edge", 200]);
  const elsewhere = await call("reload", { method: "POST", headers: YAML, body: "target: http://127.0.0.1:9" });
  assert.match(elsewhere.text, /not an allowed origin/);
  socket.ping();
  await once(socket, "pong");
  await locked.server.close();
  assert.equal(await until(() => socket.closeCode), 1001);
});

test("the id of a call that was given up can be used again at once", async (t) => {
  const p = await t.proxy();
  const { socket, text, call } = await control(t, p);
  socket.send(JSON.stringify({ id: 1, route: "events" }));
  await until(() => text(1).includes("event: version"));
  socket.messages.length = 0;
  // The first is given up in mid-answer, and the second before its answer has begun.
  for (const route of [undefined, "events", undefined, "events"]) socket.send(JSON.stringify({ id: 1, route }));
  await until(() => text(1).includes("event: version"));
  await p.reload({ seed: 5 });
  await until(() => text(1).includes('"version":2'));
  assert.equal((await call("health")).status, 200);
  assert.ok(!socket.messages.some((data) => Buffer.isBuffer(data) && data.length === 4 && data.readUInt32BE() === 1));
});
