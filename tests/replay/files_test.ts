import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { readFileSync, truncateSync } from "node:fs";
import { gunzipSync, gzipSync } from "node:zlib";
import { readRecording } from "../../src/rules/recording/read_file.ts";
import { pattern } from "../support/clients.ts";
import { messages, rpc, session } from "../support/http2.ts";
import { ROOT } from "../support/processes.ts";
import { respond, standardReply, trickle } from "../support/upstreams.ts";
import { test } from "../support/world.ts";
import { answersTo, entriesIn, entry, harOf, replaying } from "./support.ts";

const [KEY, SESSION, TOKEN] = ["sk_test_4eC39HqLyjWDarjtT1", "s3ss10n-v4lu3", "issued-t0ken-value"];
const HOOK = "/hooks/T0a1B2c3D4e5F6g7H8i9J0k1L2";
const ZIPPED = gzipSync("zipped ".repeat(50), { level: 1 });

function api(res, request) {
  const json = { "content-type": "application/json" };
  const reply = {
    "/gzip": respond({ "content-encoding": "gzip", "content-type": "text/plain" }, ZIPPED),
    "/events": trickle({ "content-type": "text/event-stream" }, ["data: 1\n\n", "data: 2\n\n"]),
    "/login": respond(
      { ...json, "set-cookie": `sid=${SESSION}; Path=/`, "content-encoding": "gzip" },
      gzipSync(JSON.stringify({ access_token: TOKEN, echo: KEY, name: "Ann" })),
    ),
    [HOOK]: respond({}, "hooked"),
  }[request.url.replace(/\?api_key.*/, "")] ?? standardReply;
  reply(res, request);
}

test("what is recorded replays with its bytes and events, and holds no credential", async (t) => {
  const [up, file] = [await t.upstream(api), `${t.dir}/api.har`];
  const recorder = await t.serve(["--target", up.url, "--record", file]);
  const login = (secret) => [`/login?api_key=${secret}`, {
    json: { user: "ann", password: `${secret}-pw` },
    headers: { authorization: `Bearer ${secret}` },
  }];
  const upload = (boundary) => ["/upload", {
    body: Buffer.concat([Buffer.from(`--${boundary}\r\n\r\n`), pattern(2e6), Buffer.from(`\r\n--${boundary}--`)]),
    headers: { "content-type": `multipart/form-data; boundary=${boundary}` },
  }];
  const zipped = ["/gzip", { headers: { "accept-encoding": "gzip" } }];
  await answersTo(recorder, "/bytes?n=300000", zipped, "/events", upload("one"), HOOK, login(KEY));
  // The file is whole while the proxy runs, so it outlasts a kill.
  await recorder.run.kill();
  await up.stop();
  assert.equal(entriesIn(file).length, 6);
  assert.doesNotMatch(readFileSync(file, "utf8"), new RegExp([KEY, SESSION, TOKEN, HOOK].join("|")));
  assert.equal(entriesIn(file)[5]._chaos.coded, undefined, "the compressed bytes hold the token");

  const p = await t.proxy({ target: undefined, replay: file });
  assert.ok((await p.send("/bytes?n=300000")).body.equals(pattern(300000)));
  assert.ok((await p.send(...zipped)).body.equals(ZIPPED));
  assert.equal((await p.send("/gzip")).text, String(gunzipSync(ZIPPED)));
  assert.deepEqual((await p.send("/events")).chunks.map(String), ["data: 1\n\n", "data: 2\n\n"]);
  assert.deepEqual(await answersTo(p, upload("other"), HOOK), ['{"method":"POST","url":"/upload"}', "hooked"]);
  const { json, headers } = await p.send(...login("another-key-12345"));
  assert.deepEqual(json, { access_token: "[redacted]", echo: "[redacted]", name: "Ann" });
  assert.deepEqual(headers["set-cookie"], ["sid=redacted; Path=/"]);
});

test("a recording of format 1 still replays", async (t) => {
  const p = await t.proxy({ target: undefined, replay: `${ROOT}tests/replay/format_1.har` });
  const id = crypto.randomUUID();
  const order = { json: { ref: id, password: "any" } };
  assert.deepEqual((await p.send("/orders", order)).json, { ref: id });
  assert.deepEqual((await p.send("/v1/orders", order)).json, { ref: id });
  const zipped = await p.send("/gzip", { headers: { "accept-encoding": "gzip" } });
  assert.deepEqual([zipped.headers["content-encoding"], String(gunzipSync(zipped.body))], ["gzip", "zipped"]);
  assert.deepEqual([...(await p.send("/binary", { body: Buffer.from([255, 0]) })).body], [0, 255]);
  const broken = await p.send("/broken");
  assert.deepEqual([broken.text, broken.complete], ["half", false]);
  assert.match((await p.send("/large")).text, /cannot be replayed: a body of it is over 64 MiB/);
  assert.equal((await p.send(HOOK)).text, "hooked");
  const call = await rpc(session(t, p.url), "Get");
  assert.deepEqual([[...call.body], call.trailers["grpc-status"]], [[...messages("a")], "0"]);
});

test("other tools' entries replay rightly, or say which one cannot and why", async (t) => {
  const base64 = (bytes) => ({ text: Buffer.from(bytes).toString("base64"), encoding: "base64" });
  const coded = { ":status": "200", "content-encoding": "br", "content-length": "3", "set-cookie": "a=1\nb=2" };
  const form = { mimeType: "application/x-www-form-urlencoded", params: [{ name: "q", value: "a b" }] };
  const entries = [
    entry("GET data:text/plain,hi", "hi"),
    entry("GET /decoded", "déjà", { headers: coded }),
    entry("GET /as-it-came", "", { headers: { "content-encoding": "gzip" }, content: base64(gzipSync("plain")) }),
    entry("GET /left-out", "", { content: { size: 20 } }),
    entry("GET /blocked", "", { status: 0 }),
    entry("GET /twice", "", { status: 0 }),
    entry("GET /twice", "second"),
    entry("GET /cached", "", { status: 304 }),
    entry("POST /form", "found", { sent: { postData: form } }),
    entry("GET /faulted", "injected", { chaos: { outcome: "injected" } }),
    entry("GET /é#top", "letters"),
    {
      ...entry("GET /no-size", ""),
      response: { status: 200, bodySize: -1, content: { comment: "bodies are not included" } },
    },
  ];
  const p = await t.proxy({ target: undefined, replay: t.file("a.har", `\ufeff${harOf(entries)}`) });
  const posted = ["/form", { body: "q=a%20b", headers: { "content-type": form.mimeType } }];
  assert.deepEqual(
    await answersTo(p, "/decoded", "/as-it-came", "/twice", posted, "/%C3%A9"),
    ["déjà", "plain", "second", "found", "letters"],
  );
  const { headers } = await p.send("/decoded");
  assert.deepEqual([headers["content-encoding"], headers["set-cookie"]], [undefined, ["a=1", "b=2"]]);
  assert.match((await p.send("/left-out")).text, /entry 4, GET api.test\/left-out, .* body was left out/);
  assert.match((await p.send("/no-size")).text, /body was left out/);
  assert.match((await p.send("/blocked")).text, /entry 5, .*status 0/);
  assert.match((await p.send("/cached")).text, /entry 8, .*304/);
  assert.match((await p.send("/faulted")).text, /entry 10, .*a fault/);
  assert.equal((await p.send("/cached", { headers: { "if-none-match": "x" } })).status, 304);
});

test("the journal's own export replays, but for a body that it cut short", async (t) => {
  const source = await t.proxy();
  await answersTo(source, ["/a", { json: { n: 1 } }], "/bytes?n=100000");
  const p = await replaying(t, (await source.api("journal.har?bodies=true")).log.entries);
  assert.deepEqual((await p.send("/a", { json: { n: 1 } })).json, { method: "POST", url: "/a" });
  assert.match((await p.send("/bytes?n=100000")).text, /entry 2, .*only the start/);
});

test("a file that is no recording is refused, with the cause", (t) => {
  const large = t.file("large.har", "");
  truncateSync(large, 257 * 1024 * 1024);
  for (
    const [path, message] of [
      [`${t.dir}/none.har`, /there is no file .*none.har; make it with --record/],
      [t.dir, /it is not a file/],
      [large, /over 256 MiB/],
      [t.file("cut.har", '{"log":{"ent'), /not JSON, or was cut short/],
      [t.file("other.har", "null"), /not a HAR file/],
      [
        t.file("entry.har", harOf([entry("GET /a", ""), { request: { method: "GET" } }])),
        /in entry 2, request.url is missing/,
      ],
    ]
  ) assert.throws(() => readRecording(path), message);
});
