import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import http from "node:http";
import fc from "fast-check";
import { range, send } from "../support/clients.ts";
import { GREETING, startConversations } from "../support/conversation.ts";
import { http2Upstream, open, session } from "../support/http2.ts";
import { certificate } from "../support/upstreams.ts";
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

/** The runtime sends some headers on one line only. */
const distinct = (cookie) =>
  fc.uniqueArray(fc.tuple(names(cookie), values.filter(Boolean)), {
    maxLength: 6,
    selector: ([name]) => name.toLowerCase(),
  }).map((pairs) => Object.fromEntries(pairs.map(([name, value]) => [name, name[0] === "X" ? [value, "2"] : value])));
const onStream = (messages, cookie) =>
  fc.tuple(messages, fc.record({ headers: distinct(cookie), trailers: distinct("Sum") }))
    .map((parts) => Object.assign({}, ...parts));

function writeMessage(stream, { body, trailers }) {
  stream.on("wantTrailers", () => stream.sendTrailers(trailers));
  stream.write(body.subarray(0, 50));
  stream.end(body.subarray(50));
}

test("random streams are the same through the proxy as direct on HTTP/2, and by way of HTTP/1.1", async (t) => {
  let planned;
  const up = await http2Upstream(t, (stream, { headers }) => {
    const hasBody = headers[":method"] !== "HEAD" && ![204, 205, 304].includes(planned.status);
    stream.respond({ ":status": planned.status, ...planned.headers }, {
      waitForTrailers: hasBody,
      endStream: !hasBody,
    });
    if (hasBody) writeMessage(stream, planned);
  });
  const last = await t.proxy({ upstream: { http2: true } }, { up });
  // This one translates to HTTP/1.1, and the last one back again.
  const first = await t.proxy({}, { up: last });
  const [direct, ...proxied] = [up, last, first].map(({ url }) => session(t, url));
  const observe = async (client, request) => {
    const call = open(client, request.path, { ":method": request.method, ...request.headers }, {
      waitForTrailers: true,
    });
    writeMessage(call.stream, request);
    const [got, seen] = [await call.closed, up.seen.pop()];
    return [seen, got].map((message) => {
      const head = comparable(message?.raw ?? []).filter(([name]) => name !== ":authority");
      return [head, message?.body, comparable(message?.rawTrailers ?? []), message === got && got.reset];
    });
  };
  const sendable = onStream(responses, "Set-Cookie").filter(({ status }) => status < 600);
  await fc.assert(
    fc.asyncProperty(onStream(requests, "Cookie"), sendable, async (request, response) => {
      planned = response;
      const expected = await observe(direct, request);
      assert.equal(expected[0][1].length, request.body.length);
      for (const client of proxied) assert.deepEqual(await observe(client, request), expected);
    }),
    { seed: 1, numRuns: 150, endOnFailure: true },
  );
});

const fields = (maxLength) => fc.array(fc.tuple(names("Cookie"), values), { maxLength, size: "max" });
const message = (...framings) => ({
  // The parser hands over more than 32 lines in instalments.
  headers: fc.oneof({ weight: 5, arbitrary: fields(3) }, fields(70)),
  framing: fc.constantFrom("length", "chunked", ...framings),
  chunks: fc.array(body.filter(({ length }) => length > 0).map((bytes) => bytes.toString("latin1")), { maxLength: 3 }),
  trailers: fields(2),
  places: fc.array(fc.nat(400), { maxLength: 2 }),
});
const turn = (isLast) =>
  fc.record({
    request: fc.record({
      ...message("none"),
      method: fc.constantFrom("GET", "HEAD", "POST", "DELETE"),
      path: fc.constantFrom("/", "/a?b=%zz"),
      version: fc.constantFrom("1.1", "1.1", ...isLast ? ["1.0"] : []),
      expects: fc.boolean(),
      upgrade: fc.constantFrom(undefined, undefined, "tcp", "h2c"),
    }),
    response: fc.record({
      ...message(...isLast ? ["close"] : []),
      status: fc.constantFrom(200, 204, 304, 413, ...isLast ? [101, 101] : []),
      reason: fc.constantFrom("OK", "", "Tr\xe8s bien"),
      interim: fc.array(fields(2), { maxLength: 2 }),
      isEarly: fc.boolean(),
    }),
  }).map(({ request, response }) => {
    const switches = response.status === 101;
    return {
      request: { ...request, ...switches && { upgrade: "tcp" } },
      // What is still to be uploaded when an upstream closes is lost, with or without a proxy.
      response: { ...response, isEarly: response.isEarly && !switches && response.framing !== "close" && !isLast },
    };
  });

/** What must not depend on the route. The proxy sends its own 100, declines h2c, and writes any other offer last. */
async function transcript(up, port, turns, isPipelined, isSecure = false) {
  const { requests, responses, echoed } = await up.play(port, turns, isPipelined, isSecure);
  const kept = ({ method, target, status, reason, headers, body, trailers }) => {
    const lines = headers.flatMap((name, i) => i % 2 || OWN.test(name) ? [] : `${name}: ${headers[i + 1]}`);
    const offer = lines.filter((line) => line === "Upgrade: tcp");
    return [method, target, status, reason, lines.filter((line) => !line.startsWith("Upgrade")), offer, body, trailers];
  };
  return {
    requests: requests.map(kept),
    responses: responses.filter(({ status }) => status !== 100).map(kept),
    echoed,
  };
}

async function compareConversations(t, up, numRuns, isSecure = false) {
  const [p, direct] = [await t.proxy({ upstream: { insecure: true } }, { up }), await startConversations(t)];
  await fc.assert(
    fc.asyncProperty(fc.array(turn(false), { maxLength: 3 }), turn(true), fc.boolean(), async (first, last, piped) => {
      const turns = [...first, last];
      assert.deepEqual(
        await transcript(up, p.port, turns, piped, isSecure),
        await transcript(direct, direct.port, turns, piped),
      );
    }),
    { seed: 1, numRuns, endOnFailure: true },
  );
}

test("random conversations on one connection are the same through the proxy as direct", async (t) => {
  await compareConversations(t, await startConversations(t), 100);
});

test("random conversations are the same with TLS to the upstream", async (t) => {
  await compareConversations(t, await startConversations(t, await certificate(t, "up", "DNS:localhost")), 50);
}, { needs: ["openssl"] });

test("random conversations are the same with TLS from the client", async (t) => {
  await compareConversations(t, await startConversations(t), 40, true);
});

test("a conversation is the same wherever its bytes are split", async (t) => {
  const up = await startConversations(t);
  const p = await t.proxy({}, { up });
  const turnsAt = (places) => {
    const both = { headers: [["A", "\xe9 b"]], chunks: ["ab", "\r\n"], trailers: [["Sum", "7"]], places };
    const request = { ...both, method: "POST", path: "/a?b", version: "1.1" };
    const response = { ...both, status: 200, reason: "Tr\xe8s bien", interim: [[["Link", "<a>"]]] };
    return [
      { request: { ...request, framing: "chunked", upgrade: "h2c" }, response: { ...response, framing: "chunked" } },
      { request: { ...request, framing: "length", expects: true }, response: { ...response, framing: "length" } },
      { request: { ...request, framing: "length", upgrade: "tcp" }, response: { ...response, status: 101 } },
    ];
  };
  const direct = await transcript(up, up.port, turnsAt([]), true);
  assert.deepEqual([direct.requests[0].slice(-2), direct.echoed], [["ab\r\n", ["Sum", "7"]], GREETING + GREETING]);
  // No message here is longer than this.
  const places = range(170);
  for (const split of [places, ...places.map((place) => [place])]) {
    assert.deepEqual(await transcript(up, p.port, turnsAt(split), true), direct, `split at ${split}`);
  }
});
