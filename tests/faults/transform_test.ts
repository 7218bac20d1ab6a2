import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import zlib from "node:zlib";
import fc from "fast-check";
import { deleteMembers, setMember } from "../../src/base/json/edit.ts";
import { pattern } from "../support/clients.ts";
import { respond, startRawUpstream } from "../support/upstreams.ts";
import { test } from "../support/world.ts";

const typed = (type, more) => ({ "content-type": type, ...more });
const JSON_TYPE = typed("application/json");

async function transformed(t, rule, headers, body, status) {
  const p = await t.proxy({ global: [rule] }, { reply: respond(headers, body, status) });
  return { ...await p.send("/x"), note: (await p.lastEntry()).faults[0] };
}

test("cors answers preflights, marks injected answers and errors, and yields to the upstream", async (t) => {
  const reply = respond({ "Access-Control-Allow-Origin": "http://own.test" }, "");
  const p = await t.proxy({ global: [{ cors: { methods: ["GET", "PUT"] } }], routes: { "/fail": ["fail"] } }, {
    reply,
  });
  const seen = async (path, method) => {
    const { status, headers } = await p.send(path, { method });
    return [status, headers["access-control-allow-origin"], headers["access-control-allow-methods"]];
  };
  assert.deepEqual(await seen("/x", "OPTIONS"), [204, "*", "GET,PUT"]);
  assert.deepEqual(await seen("/fail"), [503, "*", "GET,PUT"]);
  assert.deepEqual(await seen("/x"), [200, "http://own.test", "GET,PUT"]);
  await p.up.stop();
  assert.deepEqual(await seen("/x"), [502, "*", "GET,PUT"]);
});

test("headerTransform sets and deletes, Host included, and the journal keeps what the client sent", async (t) => {
  const request = { set: { Host: "other.test", "X-N": 1 }, delete: "X-Gone" };
  const p = await t.rules({ headerTransform: { request, response: { delete: ["Content-Type"] } } });
  const reply = await p.send("/x", { headers: { "x-gone": "1", host: "other.test" } });
  const { headers } = p.up.seen[0];
  assert.deepEqual([headers.host, headers["x-n"], headers["x-gone"], reply.headers["content-type"]], [
    "other.test",
    "1",
    undefined,
    undefined,
  ]);
  assert.equal((await p.lastEntry()).requestHeaders["x-gone"], "1");
});

test("a header script changes only what it changes", async (t) => {
  const rule = { headerTransform: { response: "headers['X-New'] = ctx.status; delete headers['x-old'];" } };
  const got = await transformed(t, rule, { "Set-Cookie": ["a=1", "b=2"], "X-Case": "1", "X-Old": "1" }, "");
  const kept = got.rawHeaders.filter((_, i) => /^(x-[con][ael][sdw]|set-)/i.test(got.rawHeaders[i - i % 2]));
  assert.deepEqual(kept, ["Set-Cookie", "a=1", "Set-Cookie", "b=2", "X-Case", "1", "X-New", "200"]);
});

test("scripts come in every form that people write", async (t) => {
  const scripts = [
    "(body) => ({ ...body, b: 2 });",
    "body => ({ ...body, b: 2 }); // with a remark",
    "const b = 2;\n(body) => ({ ...body, b })",
    "(() => { let n = 1; return (body) => ({ ...body, b: ++n }); })()",
    "function named(body) { body.b = 2; }",
    "([2] || []).forEach((b) => body.b = b);",
    "/* a */\n".repeat(100) + "body.b = 2",
    "// a comment\nasync function (body) { return { ...body, b: await 2 }; }",
    "const two = (x) => x + 1; return { ...body, b: two(body.a) };",
    "(body.b = 2); return body",
    "body.b = await Promise.resolve(2)",
  ];
  for (const response of scripts) {
    assert.equal(
      (await transformed(t, { bodyTransform: { response } }, JSON_TYPE, '{"a":1}')).text,
      '{"a":1,"b":2}',
      response,
    );
  }
});

test("a script's ctx describes the request, and can set the response's status and headers", async (t) => {
  const request = "(body, ctx) => { ctx.state.sent = body; ctx.set('x-early', 1); }";
  const response =
    "(_, c) => { c.status = 202; return [c.method, c.path, c.url, c.query, c.params, c.ip, c.get('X-A'), c.state]; }";
  const p = await t.proxy({ routes: { "/u/:id": [{ bodyTransform: { request } }, { bodyTransform: { response } }] } });
  const reply = await p.send("/u/a%20b?k=1&k=2", { json: 5, headers: { "x-a": "b" } });
  assert.deepEqual([reply.status, reply.headers["x-early"]], [202, "1"]);
  assert.deepEqual(reply.json, [
    "POST",
    "/u/a%20b",
    "/u/a%20b?k=1&k=2",
    { k: ["1", "2"] },
    { id: "a b" },
    "127.0.0.1",
    "b",
    { sent: 5 },
  ]);
});

test("a script that throws, or would break the head, gives a 500 that names the rule", async (t) => {
  const faults = [
    { bodyTransform: { response: "() => { throw new Error('boom'); }" } },
    { headerTransform: { request: "(h) => ({ ...h, 'x-a': 'a\\r\\nx-b: 1' })" } },
    { headerTransform: { response: "(h) => ({ ...h, 'content-length': 1 })" } },
  ];
  for (const fault of faults) {
    const reply = await (await t.rules({ name: "mine", ...fault })).send("/x");
    assert.deepEqual([reply.status, reply.headers["x-chaos-error"]], [500, "script-error"]);
    assert.match(reply.text, /rule mine/);
  }
});

test("a form, text and Latin-1 are written back in their own type", async (t) => {
  const p = await t.rules({
    bodyTransform: { request: "(b) => typeof b === 'string' ? b + 'é' : { ...b, c: 'é &' }" },
  });
  await p.send("/x", { headers: typed("application/x-www-form-urlencoded"), body: "a=1&a=2" });
  await p.send("/x", { headers: typed("text/plain"), body: '{"a":1}' });
  await p.send("/x", { headers: typed("text/plain; charset=iso-8859-1"), body: Buffer.from("à", "latin1") });
  assert.deepEqual(p.up.seen.map(({ body }) => body), [
    Buffer.from("a=1&a=2&c=%C3%A9+%26"),
    Buffer.from('{"a":1}é'),
    Buffer.from("àé", "latin1"),
  ]);
});

test("numbers that no double holds keep their digits, through either transform", async (t) => {
  const body = '{"id":12345678901234567891,"price":1.10,"huge":1e999,"n":1}';
  const edited = body.replace('"n":1', '"n":2');
  assert.equal(
    (await transformed(t, { bodyTransformJSON: { response: { set: { n: 2 } } } }, JSON_TYPE, body)).text,
    edited,
  );
  assert.equal((await transformed(t, { bodyTransform: { response: "body.n++" } }, JSON_TYPE, body)).text, edited);
  const moved = await transformed(t, { bodyTransform: { response: "(b) => [b.id]" } }, JSON_TYPE, body);
  assert.equal(moved.text, "[12345678901234567891]");
});

test("compressed bodies are decoded, and the headers then describe the new bytes", async (t) => {
  const codings = [["gzip", zlib.gzipSync], ["deflate", zlib.deflateSync], ["deflate", zlib.deflateRawSync], [
    "br",
    zlib.brotliCompressSync,
  ], ["zstd", zlib.zstdCompressSync]];
  for (const [coding, compress] of codings) {
    const headers = { ...JSON_TYPE, "content-encoding": coding, etag: '"v1"' };
    const got = await transformed(
      t,
      { bodyTransformJSON: { response: { set: { b: "é" } } } },
      headers,
      compress('{"a":1}'),
    );
    assert.deepEqual([got.text, got.headers["content-length"], got.headers["content-encoding"], got.headers.etag], [
      '{"a":1,"b":"é"}',
      "16",
      undefined,
      undefined,
    ]);
  }
});

test("what a transform cannot or does not change passes byte for byte, and the journal says why", async (t) => {
  const cases = [
    [typed("image/png"), pattern(50), /binary/],
    [typed("multipart/form-data; boundary=x"), "--x--", /multipart/],
    [JSON_TYPE, "[".repeat(20_000) + "]".repeat(20_000), /levels deep/],
    [JSON_TYPE, "{broken", /not valid JSON/],
    [typed("text/plain"), Buffer.from([0xff, 0xfe, 0x01]), /not text/],
    [typed("text/plain", { "content-range": "bytes 0-1/9" }), "ab", /range/],
    [typed("text/plain", { "content-encoding": "lzma" }), "ab", /lzma/],
    [typed("text/plain", { "content-encoding": "gzip" }), zlib.gzipSync(Buffer.alloc(17 << 20, "a")), /over 16 MiB/],
    [typed("text/plain"), Buffer.alloc((16 << 20) + 1, "a"), /over 16 MiB/],
    [typed("application/json", { "content-encoding": "gzip" }), zlib.gzipSync('{ "same": 1.0 }'), /as it was/],
  ];
  const rule = { bodyTransform: { response: "(b) => b.same ? b : 'changed'" } };
  for (const [headers, body, reason] of cases) {
    const got = await transformed(t, rule, { ...headers, etag: '"v1"' }, body);
    assert.deepEqual([got.body.equals(Buffer.from(body)), got.headers.etag, got.headers["x-chaos-faults"]], [
      true,
      '"v1"',
      undefined,
    ]);
    assert.match(got.note.detail, reason);
  }
  assert.equal((await transformed(t, rule, typed("text/plain"), Buffer.alloc(16 << 20, "a"))).text, "changed");
});

test("an upstream that dies under a transform still breaks the response", async (t) => {
  const up = await startRawUpstream(
    t,
    (socket) => socket.end("HTTP/1.1 200 OK\r\ncontent-type: text/plain\r\ncontent-length: 9\r\n\r\nhalf"),
  );
  const reply = await (await t.proxy({ global: [{ bodyTransform: { response: "() => 'whole'" } }] }, { up })).send(
    "/x",
  );
  assert.deepEqual([reply.text, reply.complete], ["half", false]);
});

test("bodyTransformJSON follows pointers, makes parents, and takes a dotted key as it is", async (t) => {
  const response = {
    set: { "/list/0/n": 2, "/list/-": null, "/a~1b/c": [], "x.y": 1, "/list/9": 0 },
    delete: ["/list/1", "absent", "twice"],
  };
  const got = await transformed(
    t,
    { bodyTransformJSON: { response } },
    JSON_TYPE,
    '{ "twice":1, "list": [{"n":1}, 5], "twice":2 }',
  );
  assert.equal(got.text, '{ "list": [{"n":2}, null], "a/b":{"c":[]},"x.y":1 }');
  assert.match(got.note.detail, /no place for \/list\/9/);
});

test("editing JSON as text agrees with editing it as a value", () => {
  const documents = fc.dictionary(fc.constantFrom("a", "b", "", 'é"', "1"), fc.jsonValue({ maxDepth: 2 }));
  fc.assert(
    fc.property(
      documents,
      fc.constantFrom("a", "b", "", 'é"', "new"),
      fc.jsonValue({ maxDepth: 1 }),
      fc.nat(2),
      (doc, key, value, indent) => {
        const text = JSON.stringify(doc, null, indent);
        const { [key]: _, ...rest } = JSON.parse(text);
        assert.deepEqual(JSON.parse(setMember(text, key, value)), {
          ...rest,
          [key]: JSON.parse(JSON.stringify(value)),
        });
        assert.deepEqual(JSON.parse(deleteMembers(text, [key])), rest);
      },
    ),
    { seed: 3, numRuns: 1000 },
  );
});

test("a form edit keeps the bytes of the fields that it left, and writes the rest in the form's charset", async (t) => {
  const p = await t.rules({ bodyTransform: { request: "(form) => ({ ...form, copy: form.copy + ' ' + form.of })" } });
  const sent = async (charset, body) => {
    await p.send("/x", { headers: typed(`application/x-www-form-urlencoded${charset}`), body });
    return `${p.up.seen.at(-1).body}`;
  };
  assert.equal(await sent("; charset=ISO-8859-1", "of=%fc&copy=a"), "of=%fc&copy=a+%FC");
  assert.equal(await sent("; charset=Shift_JIS", "of=%83e&copy="), "of=%83e&copy=+%83e");
  assert.equal(await sent("", "a=%FC&a=%E9&b&c=%20~&of=%C3%A9&copy="), "a=%FC&a=%E9&b&c=%20~&of=%C3%A9&copy=+%C3%A9");
});

test("UTF-16 is edited in either byte order", async (t) => {
  const rule = { bodyTransform: { response: "(text) => text.toUpperCase()" } };
  const little = Buffer.from("\ufeffé stock", "utf16le");
  const big = Buffer.from(little).swap16();
  for (const [label, body] of [["utf-16", little], ["utf-16", big], ["utf-16be", big.subarray(2)]]) {
    const got = await transformed(t, rule, typed(`text/plain; charset=${label}`), body);
    assert.equal(new TextDecoder(label).decode(got.body), "É STOCK", label);
  }
});

test("a response transform is not hidden by a cached copy, and HEAD and ranges do not vouch for the old body", async (t) => {
  const reply = (res, { url, headers }) => {
    const own = typed(url === "/image" ? "image/png" : "application/json", { etag: '"v1"' });
    if (headers["if-none-match"] || headers["if-modified-since"]) res.writeHead(304, own).end();
    else if (headers.range) respond({ ...own, "content-range": "bytes 0-0/7" }, "{", 206)(res);
    else respond(own, '{"a":1}')(res);
  };
  const rules = [{ bodyTransformJSON: { response: { set: { a: 22 } } } }, {
    bodyTransform: { response: "body.a = 22" },
  }];
  for (const rule of rules) {
    const p = await t.proxy({ global: [rule] }, { reply });
    const seen = async (path, options) => {
      const { status, headers, text } = await p.send(path, options);
      return [status, headers.etag, headers["content-length"], text];
    };
    const range = "bytes=0-0";
    for (const headers of [{ "if-none-match": '"v1"' }, { "if-modified-since": "x" }, { range, "if-range": '"v1"' }]) {
      assert.deepEqual(await seen("/x", { headers }), [200, undefined, "8", '{"a":22}']);
    }
    assert.deepEqual(await seen("/x", { method: "HEAD" }), [200, undefined, undefined, ""]);
    assert.deepEqual(await seen("/x", { headers: { range } }), [206, undefined, "1", "{"]);
    assert.deepEqual(await seen("/image", { method: "HEAD" }), [200, '"v1"', "7", ""]);
    await p.send("/x", { method: "PUT", headers: { "if-none-match": "*" } });
    assert.equal(p.up.seen.at(-1).headers["if-none-match"], "*");
  }
});

test("a header from ctx.set is on the proxy's own errors too", async (t) => {
  const up = await startRawUpstream(t, (socket, text) => text.includes("/dead") && socket.destroy());
  const request = "(it, ctx) => { ctx.set('x-run', '7'); }";
  const routes = { "/dead": [{ headerTransform: { request } }], "/mute": [{ bodyTransform: { request } }] };
  const p = await t.proxy({ routes, upstream: { timeoutMs: 200 } }, { up });
  for (const path of ["/dead", "/mute"]) {
    const { headers } = await p.send(path, { json: {} });
    assert.match(`${headers["x-chaos-error"]} ${headers["x-run"]}`, /^upstream-\w+ 7$/);
  }
});

test("a long decimal in a config keeps its digits in a body, however it is spelled", async (t) => {
  const p = await t.proxy();
  const due = "0.12345678901234567891";
  const body = `target: ${p.up.url}
routes:
  /fail: [{ fail: { body: { due: ${due}, more: [+${due.slice(1)}, -0${due}, 0x20000000000001, 1.50] } } }]
  /edit: [{ bodyTransformJSON: { request: { set: { due: ${due} } } } }]`;
  assert.equal((await p.send("/reload", { body, headers: { "content-type": "application/yaml" } })).status, 200);
  assert.equal((await p.send("/fail")).text, `{"due":${due},"more":[${due},-${due},9007199254740993,1.5]}`);
  await p.send("/edit", { json: {} });
  assert.equal(String(p.up.seen[0].body), `{"due":${due}}`);
});
