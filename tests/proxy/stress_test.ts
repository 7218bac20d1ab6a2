import assert from "node:assert/strict";
import fc from "fast-check";
import { WebSocket } from "ws-framing";
import { pattern, range, sleep, until } from "../support/clients.ts";
import { standardReply, trickle } from "../support/upstreams.ts";
import { test } from "../support/world.ts";

const phase = fc.constantFrom("request", "response");
const rule = fc.oneof(
  ...[{ latency: { ms: 15 } }, { hang: {} }, { hang: { ms: 5 } }, { fail: {} }, { dropConnection: { mode: "reset" } }]
    .map((one) =>
      phase.map((phase) =>
        Object.fromEntries(Object.entries(one).map(([name, options]) => [name, { ...options, phase }]))
      )
    ),
  fc.constantFrom(
    { latency: "1h" },
    { throttle: { rate: 2000, chunkSize: 20, direction: "both" } },
    { truncate: { fraction: 0.5 } },
    { stall: { afterBytes: 5, ms: "1h" } },
    { slice: { bytes: 7, delayMs: 2 } },
    ...["bytes", "json", "chunk", "noise"].map((mode) => ({ corrupt: { mode } })),
    { duplicate: {} },
    { bodyTransformJSON: { request: { set: { a: 1 } }, response: { set: { b: 1 } } } },
    { sse: { delayMs: 3, duplicateRate: 0.5, cutAfter: 4 } },
    { websocket: { direction: "both", delayMs: 5, silenceAfter: 2 } },
    { websocket: { cutAfter: 1 } },
    { rateLimit: { limit: 4, windowMs: 1000 } },
  ).map((one) => ({ ...one })),
  { weight: 5, arbitrary: fc.constantFrom({ cors: {} }, { slice: { bytes: 100 } }, { duplicate: { times: 3 } }) },
);

function visitSocket(url, leaveAfter) {
  const socket = new WebSocket(url.replace("http", "ws")).on("error", () => {});
  socket.on("open", () => range(4).forEach((i) => socket.send(`${i}`)));
  const closed = new Promise((resolve) => socket.on("close", resolve));
  return sleep(leaveAfter).then(() => (socket.terminate(), closed));
}

// The test runner's own checks fail this if a timer or a socket is left, and the hour-long waits would be.
test("random faults, with clients that leave at random moments, leak nothing and record each request once", async (t) => {
  const events = trickle({ "content-type": "text/event-stream" }, range(6).map((i) => `data: ${i}\n\n`), {
    open: true,
  });
  const p = await t.proxy({}, { reply: (res, req) => req.url === "/sse" ? events(res) : standardReply(res, req) });
  const visits = fc.array(fc.tuple(fc.constantFrom("/json", "/bytes?n=200000", "/sse", "/upload", "ws"), fc.nat(40)), {
    minLength: 8,
  });
  await fc.assert(
    fc.asyncProperty(fc.array(rule, { minLength: 1, maxLength: 4 }), visits, async (global, planned) => {
      const { json: { version } } = await p.reload({ seed: 1, global });
      await Promise.all(planned.map(([path, leaveAfter]) => {
        if (path === "ws") return visitSocket(p.url, leaveAfter);
        return p.send(path, { leaveAfter, ...path === "/upload" ? { body: pattern(30_000) } : { json: {} } });
      }));
      await until(async () => {
        const recorded = (await p.entries("last=50")).filter((entry) => entry.version === version);
        assert.ok(recorded.every(({ status }) => status !== 500), "an error inside a fault");
        return recorded.length === (await p.api("stats")).requests;
      }, "every request to be recorded");
    }),
    { seed: 2, numRuns: 60, endOnFailure: true },
  );
  await until(() => p.up.peers.every(({ closeCode }) => closeCode), "the upstream's WebSockets to be closed");
  await p.reload({});
  assert.equal((await p.send("/x")).status, 200);
});
