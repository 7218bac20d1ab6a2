import assert from "node:assert/strict";
import { answerCall, http2Upstream } from "../support/http2.ts";
import { test } from "../support/world.ts";
import { sweepProcess } from "../sweep/support.ts";

/** Reads, with a retry, while a write is under way on the same connection. */
const CLIENT = `
import http2 from "node:http2";
let session;
const rpc = (method) => new Promise((done, fail) => {
  if (!session || session.destroyed) session = http2.connect(process.env.CHAOS_URL).on("error", () => {});
  session.request({ ":method": "POST", ":path": "/shop.Cart/" + method, "content-type": "application/grpc" })
    .on("trailers", done).on("error", fail).on("close", fail).resume().end();
});
await Promise.all([rpc("Pay"), retry(() => rpc("GetCart"))]);
process.exit();
`;

test("a sweep does not blame a client for the write that a gRPC reset took with it", async (t) => {
  const waiting = {};
  const up = await http2Upstream(t, (stream, { headers }) => {
    waiting[headers[":path"]] = stream;
    const open = Object.values(waiting).filter(({ closed, headersSent }) => !closed && !headersSent);
    if (open.length === 2) open.forEach((one) => answerCall(one));
  });
  const flags = ["--faults", "reset", "--only", "POST /shop.Cart/GetCart"];
  const { code, outcomes, output } = await sweepProcess(t, CLIENT, flags, { config: { target: up.url } });
  assert.deepEqual([code, outcomes], [0, { "POST /shop.Cart/GetCart GetCart reset": "failed" }], output);
});
