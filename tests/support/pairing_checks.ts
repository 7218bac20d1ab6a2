// The same promises for each way that a client may speak, with each way that an upstream may.
import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { buffer } from "node:stream/consumers";
import fc from "fast-check";
import { within } from "../../src/base/deadline.ts";
import { pattern, until } from "./clients.ts";
import { gush, settled } from "./flow.ts";
import { connectEnd, startEnd } from "./pairings.ts";

/** Linux may grow one socket's buffers to 36 MiB, and two lie on the way. A sender that nothing holds back writes twice as much. */
const HELD_BYTES = 80e6;

/** Around the sizes of a TLS record, a read and a window. */
const messages = fc.record({
  body: fc.tuple(fc.uint8Array({ minLength: 1 }), fc.constantFrom(0, 1, 16_385, 70_000, 600_000))
    .map(([fill, n]) => Buffer.alloc(n, fill)),
  note: fc.string({ unit: fc.constantFrom(..."aZ0,;\x80\xe9\xff"), minLength: 1 }),
  hasLength: fc.boolean(),
});

const headersOf = ({ body, note, hasLength }) => ({
  "x-note": note,
  ...hasLength && { "content-length": body.length },
});

function write(stream, { body }) {
  if (body.length > 50) stream.write(body.subarray(0, 50));
  stream.end(body.subarray(body.length > 50 ? 50 : 0));
}

const CHECKS = {
  async "random messages arrive as they were sent"({ client, up }) {
    const property = fc.asyncProperty(messages, messages, async (request, response) => {
      let seen;
      up.serve = async (req, res) => {
        seen = [req.method, req.url, req.headers["x-note"], await buffer(req)];
        write(res.writeHead(201, headersOf(response)), response);
      };
      const call = client.open("PUT", "/a?b", headersOf(request), { keeps: true });
      write(call.request, request);
      const { status, headers, body, isWhole } = await call.ended;
      assert.deepEqual(seen, ["PUT", "/a?b", request.note, request.body], `It got ${status}: ${body.subarray(0, 300)}`);
      assert.deepEqual([status, headers["x-note"], body, isWhole], [201, response.note, response.body, true]);
    });
    await fc.assert(property, { seed: 1, numRuns: 8, endOnFailure: true });
  },

  async "a client that stops reading holds the upstream back, and then gets the rest"({ client, up }) {
    let flow;
    up.serve = (_, res) => (client.valve.shut(), flow = gush(res, 2 * HELD_BYTES));
    const call = client.open("GET", "/");
    call.request.end();
    assert.ok(await settled(await until(() => flow)) < HELD_BYTES, `${flow.bytes} bytes were taken`);
    flow.stop();
    client.valve.open();
    const { bytes, isWhole } = await call.ended;
    assert.deepEqual([bytes, isWhole], [flow.bytes, true]);
  },

  async "an upstream that stops reading holds the client back, and then gets the rest"({ client, up }) {
    let bytes = 0;
    up.serve = (req, res) => {
      up.valve.shut();
      req.on("data", (chunk) => bytes += chunk.length).on("end", () => res.end());
    };
    const call = client.open("PUT", "/");
    const flow = gush(call.request, 2 * HELD_BYTES);
    assert.ok(await settled(flow) < HELD_BYTES, `${flow.bytes} bytes were taken`);
    flow.stop();
    await until(() => (up.valve.open(), call.status));
    assert.deepEqual([call.status, bytes], [200, flow.bytes]);
  },

  async "an upstream that dies in mid-body breaks the answer"({ client, up, outcome }) {
    up.serve = (_, res) => res.write(pattern(300_000));
    const call = client.open("GET", "/");
    call.request.end();
    await until(() => call.bytes === 300_000);
    up.valve.reset();
    assert.deepEqual([(await call.ended).isWhole, await outcome()], [false, "upstream-error"]);
  },

  async "a client that dies in mid-download is let go"({ client, up, outcome }) {
    let isClosed;
    up.serve = (_, res) => gush(res.on("close", () => isClosed = true), Infinity);
    const call = client.open("GET", "/");
    call.request.end();
    await until(() => call.bytes > 300_000);
    client.valve.reset();
    assert.equal(await outcome(), "client-left");
    await until(() => isClosed, "the upstream's answer to be cancelled");
  },

  async "an upload that is given up while a fault holds it is let go"({ client, up, outcome }) {
    let request;
    up.serve = (req) => request = req.resume().on("close", () => req.isClosed = true);
    const call = client.open("PUT", "/late", { "content-length": 10e6 });
    call.request.write(pattern(3e6), () => client.socket.end());
    assert.equal(await outcome(), "client-left");
    await until(() => client.valve.pairs.size === 0, "the proxy to close the connection");
    await until(() => !request || request.isClosed, "the upstream's request to be cancelled");
  },
};

/** Runs every check with each of these clients, through one proxy to one upstream. */
export async function checkPairings(t, clients, upstream, options = {}) {
  const up = await startEnd(t, upstream);
  const p = await t.proxy({
    ...up.config,
    upstream: { ...up.config.upstream, ...options },
    routes: { "/late": [{ latency: 100 }] },
  }, { up });
  const outcome = async () => (await until(p.lastEntry, "the request to end")).outcome;
  for (const near of clients) {
    for (const [name, check] of Object.entries(CHECKS)) {
      await p.send("/_chaos/journal", { method: "DELETE" });
      const client = await connectEnd(t, near, p.port);
      const late = () => new Error("it never ended");
      await within(60_000, check({ client, up, outcome }), late).catch(async (cause) => {
        const last = await p.lastEntry().catch(() => undefined);
        throw new Error(`${near.name} to ${upstream.name}: ${name} (${last?.outcome}: ${last?.error})`, { cause });
      });
      client.socket.destroy();
    }
  }
}
