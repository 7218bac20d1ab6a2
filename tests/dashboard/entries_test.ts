import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { Series } from "../../dashboard/charts/series.ts";
import { formatted } from "../../dashboard/traffic/body_text.ts";
import { asCurl } from "../../dashboard/traffic/curl.ts";
import { compileFilter, ruleFilter, withoutField } from "../../dashboard/traffic/filter.ts";
import { routeFor } from "../../dashboard/traffic/route_for.ts";
import { addressOf } from "../../src/base/shared/address.ts";
import { parsePattern } from "../../src/rules/matching/pattern.ts";

const entry = (more) => ({
  method: "GET",
  path: "/",
  status: 200,
  query: "",
  grpcStatus: null,
  outcome: "forwarded",
  faults: [],
  requestHeaders: {},
  responseHeaders: {},
  ...more,
});

Deno.test("a shell reads the copied command as text", { ignore: Deno.build.os === "windows" }, () => {
  const odd = `'; echo $(echo a) \`echo b\` "$HOME" \\ !`;
  const requestHeaders = { "x-odd": odd, "x-empty": "", host: "h", cookie: "[redacted]" };
  const request = entry({ method: "A|B", path: `/../${odd}`, query: "a[]=1", requestHeaders, requestBytes: 1 });
  const { command } = asCurl(request, { text: `@${odd}`, truncated: false }, { baseUrl: "http://h" });
  const words = execFileSync("sh", ["-c", `curl() { printf '%s\\n' "$@"; }; ${command}`], { encoding: "utf8" });
  const flags = ["-i", "-X", "A|B", "--globoff", "--path-as-is"];
  assert.deepEqual(words.split("\n"), [
    ...flags,
    `http://h/../${odd}?a[]=1`,
    "-H",
    `x-odd: ${odd}`,
    "-H",
    "x-empty;",
    "-H",
    "content-type:",
    "--data-raw",
    `@${odd}`,
    "",
  ]);
});

Deno.test("the command names a service's own port or its real host, and its lane", () => {
  const command = (more) => {
    const request = entry({ lane: "a", service: "pay", scheme: "https", host: "pay.test", ...more });
    const address = addressOf(request, "http://p:1", [{ name: "pay", url: "http://p:2" }]);
    return asCurl(request, null, address, { url: "http://p:1/ca", needsToken: true }).command.replaceAll(" \\\n ", "");
  };
  assert.equal(
    command({ protocol: "HTTP/2" }),
    "curl -i --http2-prior-knowledge http://p:2/ -H 'x-chaos-lane: a'",
  );
  assert.match(
    command({ intercepted: true }),
    /Bearer \$CHAOS_TOKEN" http:\/\/p:1\/ca -o (\S+) &&\ncurl -i https:\/\/pay.test\/ --proxy http:\/\/a:x@p:1 .*--cacert \1$/,
  );
});

Deno.test("a curl command sends the bytes and the codings that the client did", () => {
  const sent = (requestHeaders, body) => {
    const { command } = asCurl(entry({ requestHeaders, requestBytes: body.size }), body, { baseUrl: "http://h" });
    return execFileSync("sh", ["-c", `curl() { echo "$@"; cat; }; ${command}`], { encoding: "latin1" });
  };
  assert.match(sent({ "content-type": "text/plain; charset=ISO-8859-1" }, { text: "café", size: 4 }), /\ncaf\xe9$/);
  assert.match(sent({}, { text: "\ufeff{}", size: 5 }), /\n\xef\xbb\xbf\{\}$/);
  const codings = { "accept-encoding": "identity", "content-encoding": "gzip" };
  assert.match(sent(codings, { text: "a", size: 1, note: "it does not decompress" }), /identity.*gzip/);
  assert.doesNotMatch(sent(codings, { text: "a", size: 1 }), /gzip/);
});

Deno.test("filters", () => {
  const rule = 'routes["GET /a"][0]';
  const all = [
    entry({ id: 1, path: "/users", faults: [{ rule, fault: "sse", skipped: true }] }),
    entry({ id: 2, method: "POST", status: 503, outcome: "injected", faults: [{ rule, fault: "fail" }] }),
    entry({ id: 3, path: "/a:b", status: 500 }),
    entry({ id: 4, status: null, outcome: "dropped" }),
  ];
  const found = (text, scope = "all") =>
    all.filter(compileFilter(text, scope).test ?? Boolean).map(({ id }) => id).join("");
  const cases = { "USERS": "1", "status:5xx -method:post": "3", "status:none": "4", "id:1,3": "13", "a:b": "3" };
  for (const [text, ids] of Object.entries({ ...cases, "status:": "1234", "fault:sse": "", [ruleFilter(rule)]: "2" })) {
    assert.equal(found(text), ids, text);
  }
  assert.deepEqual(["faulted", "injected", "real"].map((scope) => found("", scope)), ["2", "24", "3"]);
});

Deno.test("filters as people type them", () => {
  const all = [
    entry({ id: 1, path: "/users/1", query: "key=[redacted]", host: "api.test", durationMs: 5, protocol: "HTTP/1.1" }),
    entry({ id: 2, path: "/orders", status: 404, operation: "Pay", service: "shop", durationMs: 600 }),
    entry({ id: 3, path: "/orders", status: 500, host: "pay.test", intercepted: true, durationMs: 2000 }),
    entry({ id: 4, path: "/a.B/C", grpcStatus: 14, protocol: "HTTP/2", durationMs: 1 }),
  ];
  const cases = {
    "status:>=500": "3",
    "status >= 404": "23",
    "status:<404 -status:500": "14",
    "status:400-499": "2",
    "Status: 404": "2",
    "5xx, 4xx": "23",
    "status:5XX, 4xx path:/orders": "23",
    "path:/users/*": "1",
    "status:>=": "1234",
    "http://localhost:5000/users/1?key=abc#top": "1",
    "http://localhost:5000/_chaos/via/a/orders": "2",
    "http://api.test/v1/users/1?key=abc": "1",
    "operation:pay service:shop": "2",
    "host:*.test -pay.test/orders": "1",
    "protocol:http2 grpc:>0 unavailable": "4",
    "time:>0.5s time:<2s": "2",
  };
  for (const [text, ids] of Object.entries(cases)) {
    const { test = Boolean, problems } = compileFilter(text, "all");
    assert.deepEqual([all.filter(test).map(({ id }) => id).join(""), problems], [ids, []], text);
  }
  for (const text of ["-status:bad", "time:long", "stauts:500", "404 OR 500"]) {
    const { test, problems } = compileFilter(text, "all");
    assert.deepEqual([all.filter(test), problems.length], [[], 1], text);
  }
});

Deno.test("a field's terms are taken out of a filter however they are spelt, and nothing else is", () => {
  for (const term of ["id:1, 2", "-ID:3", "id>5", "id >= 5", "id:>= 5", 'id:"7"']) {
    assert.equal(withoutField(`5xx, 4xx ${term} path:/a`, "id"), "5xx, 4xx path:/a", term);
  }
  for (const text of ['rule:"by id: 3"', "valid:3  users "]) assert.equal(withoutField(text, "id"), text);
});

Deno.test("JSON is indented with its values as written, and other text is left alone", () => {
  assert.equal(
    formatted('{"a":[1.0,{}], "b:":"x, {y"}', false),
    '{\n  "a": [\n    1.0,\n    {}\n  ],\n  "b:": "x, {y"\n}',
  );
  assert.equal(formatted('{"a":"cut, he', true), '{\n  "a": "cut, he');
  for (const text of ['{"a":,}', "{}\n{}\n", "a, b"]) assert.equal(formatted(text, false), text);
});

Deno.test("a request's route has parameters for ids and for pattern syntax", () => {
  assert.equal(routeFor(entry({ path: "/users/12/orders/7" })), "GET /users/:id/orders/:id2");
  assert.equal(routeFor(entry({ path: "/2/tweets" })), "GET /2/tweets");
  for (const path of ["/v1/jobs:run", "/jobs/7:cancel", "/a(b)/*", "/{x}", "/"]) {
    const pattern = parsePattern(routeFor(entry({ path })));
    assert.deepEqual([Boolean(pattern.match(path)), pattern.match("/v1/jobs:stop")], [true, undefined], path);
  }
});

Deno.test("percentiles are within 1% of the exact ones", () => {
  const series = new Series();
  series.add(Array.from({ length: 1000 }, (_, i) => entry({ at: new Date(0).toISOString(), durationMs: i + 1 })));
  const [bin] = series.bins(0, 5, 1);
  assert.equal(bin.counts.passed, 1000);
  for (const share of [0.5, 0.95, 0.99]) assert.ok(Math.abs(bin.percentile(share) / (share * 1000) - 1) < 0.01);
});

Deno.test("a stream is charted by its wait for the head, and a download by its whole time", () => {
  const charted = (type, more) => {
    const series = new Series();
    const times = { at: new Date(0).toISOString(), durationMs: 8000, upstreamMs: 10, injectedMs: 20 };
    series.add([entry({ ...times, responseHeaders: { "content-type": type }, ...more })]);
    return Number(series.bins(0, 60, 1)[0].percentile(0.5).toPrecision(1));
  };
  assert.deepEqual(
    [charted("text/event-stream", { headMs: 50 }), charted("application/x-ndjson"), charted("application/json")],
    [50, 30, 8000],
  );
});
