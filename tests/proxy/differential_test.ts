import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import http from "node:http";
import fc from "fast-check";
import { send } from "../support/clients.ts";
import { test } from "../support/world.ts";

const OWN = /^(host|connection|keep-alive|transfer-encoding|date)$/i;

const text = (characters, options) => fc.string({ unit: fc.constantFrom(...characters), ...options });
const names = (cookie) =>
  fc.oneof(
    fc.constantFrom("Accept", "accept-encoding", cookie, "ETag", "Content-Type", "Content-Encoding", "Range"),
    text("aZ9-_.!~", { minLength: 1 }).map((name) => `X${name}`),
  );
const values = text('aZ0 ,;="\t\\\x80\xe9\xff', { maxLength: 20 }).map((value) =>
  value.replace(/^[ \t]+|[ \t]+$/g, "")
);
const headers = (cookie) => fc.array(fc.tuple(names(cookie), values), { maxLength: 6 }).map((pairs) => pairs.flat());
const body = fc.tuple(fc.uint8Array({ minLength: 1 }), fc.constantFrom(0, 1, 100, 70_000)).map(([fill, n]) =>
  Buffer.alloc(n, fill)
);

const requests = fc.record({
  method: fc.constantFrom("GET", "HEAD", "POST", "PUT", "DELETE", "OPTIONS", "PATCH", "PROPFIND", "TRACE"),
  path: text("ab/.%2eE?&='\"{}|^`\\[]@:;+*~#", { maxLength: 20 }).map((rest) => `/${rest}`),
  headers: headers("Cookie"),
  body,
  chunked: fc.boolean(),
});
const responses = fc.record({
  status: fc.constantFrom(200, 201, 204, 205, 206, 301, 304, 401, 418, 500, 599, 999),
  headers: headers("Set-Cookie"),
  body,
  chunked: fc.boolean(),
});

/** Lines of one name keep their order; that of different names carries no meaning (RFC 9110, 5.3). */
function comparable(raw) {
  const pairs = raw.flatMap((name, i) => i % 2 === 0 && !OWN.test(name) ? [[name.toLowerCase(), raw[i + 1]]] : []);
  return pairs.sort(([a], [b]) => a < b ? -1 : a > b ? 1 : 0);
}

test("random requests and responses are the same through the proxy as direct", async (t) => {
  let planned;
  const p = await t.proxy({}, {
    reply(res) {
      const { status, headers, body, chunked } = planned;
      res.writeHead(status, chunked || status === 204 ? headers : [...headers, "Content-Length", `${body.length}`]);
      res.write(body.subarray(0, 50));
      res.end(body.subarray(50));
    },
  });
  const agent = new http.Agent({ keepAlive: true });
  t.defer(() => agent.destroy());
  const observe = async (port, { method, path, headers, body, chunked }) => {
    const framing = chunked ? ["Transfer-Encoding", "chunked"] : ["Content-Length", `${body.length}`];
    const got = await send(port, path, { method, headers: ["Host", "h", ...headers, ...framing], body, agent });
    const seen = p.up.seen.pop();
    return {
      request: [seen?.method, seen?.url, comparable(seen?.rawHeaders ?? []), seen?.body],
      response: [got.status, got.statusMessage, comparable(got.rawHeaders ?? []), got.body, got.complete],
    };
  };
  await fc.assert(
    fc.asyncProperty(requests, responses, async (request, response) => {
      planned = response;
      assert.deepEqual(await observe(p.port, request), await observe(p.up.port, request));
    }),
    { seed: 1, numRuns: 300 },
  );
});
