import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import fc from "fast-check";
import { stringify } from "yaml";
import { asYaml } from "../../src/rules/config/as_yaml.ts";
import { ConfigError } from "../../src/rules/config/error.ts";
import { PRESETS } from "../../src/rules/config/presets.ts";
import { readConfig, readConfigValue } from "../../src/rules/config/read.ts";
import { allFaults } from "../../src/rules/faults/list.ts";
import { test } from "../support/world.ts";

const CLEAN =
  'target: http://localhost:4000\nglobal:\n  - latency: 1100\n  - dropConnection: {}\nroutes:\n  "GET /a":\n    - throttle: { rate: 51200 }\n      when: { probability: 0.07 }\n';
const read = (source, reading) => readConfig(typeof source === "string" ? Buffer.from(source) : source, reading).config;
const rule = (text) => `target: demo\nglobal:\n  - ${text}\n`;

function issuesOf(source) {
  try {
    read(source);
  } catch (error) {
    assert.ok(error instanceof ConfigError, error.stack);
    return error;
  }
  assert.fail(`accepted: ${String(source).slice(0, 200)}`);
}

test("ways of saving and typing one config all read the same", () => {
  const variants = [
    `\ufeff${CLEAN.replaceAll("\n", "\r\n")}`,
    CLEAN.replaceAll("\n", "\r"),
    Buffer.from(`\ufeff${CLEAN}`, "utf16le"),
    Buffer.from(`\ufeff${CLEAN}`, "utf16le").swap16(),
    Buffer.from(CLEAN, "utf16le"),
    `%YAML 1.1\n---\n${CLEAN}...\n---\n`,
    `$schema: ./schema.json\nx-slow: &slow { ms: 1100 }\n${CLEAN.replace("latency: 1100", "latency: { <<: *slow }")}`,
    CLEAN.replace("1100", "1.1s").replace("51200", "50KiB").replace("0.07", "7%"),
    CLEAN.replace("1100", '"1_100 ms"').replace("51200", "51.2 kB/s").replace("0.07", "7e-2"),
    CLEAN.replace("target", "TARGET").replace("dropConnection: {}", "drop-connection").replace('"GET /a"', "get  /a"),
    CLEAN.replace("http://localhost:4000", "LocalHost:4000/").replace(" {}", ""),
    JSON.stringify(read(CLEAN), null, "\t"),
  ];
  for (const variant of variants) assert.deepEqual(read(variant), read(CLEAN), String(variant));
});

test("the user's own data is left as it was written", () => {
  const config = read(
    `seed: "42"\n${
      rule('fail: { body: { Min_MS: "10%", n: 1.50 }, headers: { X_Version: 1.10, X-Id: 007, X-On: True } }')
    }`,
  );
  assert.equal(config.seed, "42");
  assert.equal(read(rule("fail: { body: 1.10 }")).global[0].fail.body, "1.10");
  assert.deepEqual(config.global[0].fail.body, { Min_MS: "10%", n: 1.5 });
  assert.deepEqual(config.global[0].fail.headers, { X_Version: "1.10", "X-Id": "007", "X-On": "True" });
  assert.ok(
    Object.hasOwn(read(rule("fail: { body: { __proto__: { polluted: 1 } } }")).global[0].fail.body, "__proto__"),
  );
});

const REFUSED = {
  "latncy: 100": /line 3, column 5: global\[0\]\.latncy: unknown fault "latncy"\. Did you mean "latency"/,
  "latency:100": /space after the colon/,
  "latency": /latency\.ms: expected a time.*received nothing/,
  "latency: 1,5s": /expected a time.*received "1,5s"/,
  "latency: -1": /received -1/,
  "latency: 86400001": /24 h/,
  "latency: { ms: 1, phase: respons }": /Did you mean "response"/,
  "Fail_Randomly: { Rate: 10 }": /column 22: global\[0\]\.failRandomly\.rate: .*received 10\. Did you mean 10%/,
  "dropConnection: { rate: 0.1 }": /unknown option "rate".*prob/,
  "failNth: { n: 0 }": /1 or more; received 0/,
  "latencyRange: { minMs: 9, maxMs: 1 }": /minMs: expected at most maxMs/,
  "latencyRange: { minMs: 1, min_ms: 2, maxMs: 3 }": /duplicate key/,
  "{ latency: 1, latency: 2 }": /duplicate key "latency"/,
  "latencyTail: { medianMs: 9, p99Ms: 1 }": /at least medianMs/,
  "fail: { status: 100 }": /200 to 599/,
  'fail: { headers: { "a b": 1 } }': /header name/,
  'fail: { headers: { a: "x\\r\\ny" } }': /one line/,
  "fail: { headers: { Content-Length: 1 } }": /framing/,
  "fail: { body: { id: 12345678901234567891 } }": /put it in quotes/,
  "fail: { body: !!binary aGk= }": /tag/,
  "name: lonely": /at least one fault/,
  "{ name: a, cors: }\n  - { name: a, cors: }": /already named "a"/,
  "headerTransform: {}": /request, response or both/,
  "headerTransform: { request: { set: { Connection: close } } }": /connection/,
  "headerTransform: { request: { sett: { a: b } } }": /Did you mean "set"/,
  'bodyTransform: { response: "(b) => {" }': /does not parse/,
  "bodyTransformJSON: { response: {} }": /something to set/,
  "truncate: { bytes: 1, fraction: 0.5 }": /either bytes or fraction/,
  "truncate: { fraction: 100% }": /whole body/,
  "slice: { bytes: 4, jitterBytes: 4 }": /less than bytes/,
  "corrupt: { mode: json, count: 2 }": /no effect/,
  "duplicate: { times: 1 }": /2 to 100/,
  "forward: ftp://x": /http or https/,
  "forward: http://user:pass@x": /credentials/,
  "forward: 4000": /expected a URL/,
  "forward: ${API_URL}": /http or https/,
  "sse: {}": /something to do/,
  "sse: { cutAfter: 1, endAfter: 2 }": /only one of/,
  "sse: { stallMs: 1 }": /needs stallAfter/,
  "sse: { cutAfter: 1, injectAfter: 2, inject: { data: x } }": /over after 1 event/,
  "websocket: { direction: both }": /something to do/,
  "websocket: { closeAfter: 1, closeCode: 1006 }": /cutAfter/,
  "websocket: { delayMs: 1, closeCode: 4000 }": /needs closeAfter/,
  "{ fail: , when: { repeatMs: 1 } }": /needs forMs/,
  "{ fail: , when: { first: 2, every: 3 } }": /multiple/,
  "{ fail: , when: { per: url } }": /needs a count/,
  "{ fail: , when: { method: GTE } }": /HTTP method/,
  'cors\nroutes: { "GET /a": [{ fail: , when: { method: POST } }] }': /matches only GET/,
  "{ fail: , when: { header: { X-Chaos-Lane: a } } }": /before rules run/,
  "cors\n---\ntarget: demo": /one YAML document/,
  "fail: { body: &self [*self] }": /complete anchor/,
};

test("each mistake is refused with its cause", () => {
  for (const [text, message] of Object.entries(REFUSED)) assert.match(issuesOf(rule(text)).message, message);
  assert.match(issuesOf("target:\u00a0demo\nglobal: []").message, /^line 1, column 8: .*no-break space/);
  assert.match(issuesOf("```yaml\ntarget: demo\n```").message, /Markdown fence/);
  assert.match(issuesOf("").message, /target/);
  assert.match(issuesOf("- latency: 1").message, /a map with a target; received a list/);
  assert.match(issuesOf("target: demo\nglobal:\n\t- cors").message, /line 3.*tab/i);
  assert.match(issuesOf(Buffer.from("target: demo\n# caf\xe9", "latin1")).message, /line 2, column 6.*UTF-8/);
});

test("every problem comes at once, in order, from YAML and from JSON", () => {
  const value = {
    prot: 1,
    target: "ftp://x",
    global: [{ failNth: { n: 0, x: 1 } }],
    routes: { nope: [{ latency: "soon" }] },
  };
  const paths = [
    "prot",
    "target",
    "global[0].failNth.n",
    "global[0].failNth.x",
    "routes.nope",
    "routes.nope[0].latency.ms",
  ];
  for (
    const [text, lines] of [[stringify(value), [1, 2, 5, 6, 8, 9]], [JSON.stringify(value, null, 1), [
      2,
      3,
      7,
      8,
      13,
      15,
    ]]]
  ) {
    assert.deepEqual(
      issuesOf(text).issues.map(({ path, line }) => [path, line]),
      paths.map((path, i) => [path, lines[i]]),
    );
  }
  assert.match(issuesOf('{"target": "demo", "target": "demo"}').message, /column 20.*duplicate/);
});

test("each limit holds just under it and refuses just over it", () => {
  const padded = (bytes) => "target: demo\n#".padEnd(bytes, "x");
  read(padded(2 ** 20));
  assert.match(issuesOf(padded(2 ** 20 + 1)).message, /1 MiB/);

  const nested = (levels) => "[".repeat(levels - 4) + "]".repeat(levels - 4);
  for (
    const wrap of [
      (body) => rule(`fail: { body: ${body} }`),
      (body) => `{"target":"demo","global":[{"fail":{"body":${body}}}]}`,
    ]
  ) {
    read(wrap(nested(64)));
    for (const levels of [65, 200_000]) assert.match(issuesOf(wrap(nested(levels))).message, /64 levels/);
  }
  assert.match(issuesOf(`x-deep: &deep ${nested(64)}\n${rule("fail: { body: [*deep] }")}`).message, /64 levels/);

  const aliased = (uses) => `x-a: &a ${"x".repeat(1000)}\n${rule(`fail: { body: [${Array(uses).fill("*a")}] }`)}`;
  assert.equal(read(aliased(1000)).global[0].fail.body.length, 1000);
  assert.match(issuesOf(aliased(1050)).message, /aliases expanded/);
  read(rule("latency: 24h"));
});

test("a config object with a cycle is refused", () => {
  const body = { list: [] };
  body.list.push(body, body);
  assert.throws(() => readConfigValue({ target: "demo", global: [{ fail: { body } }] }), ConfigError);
});

test("overrides give text that reads as the overridden config, with the comments kept", () => {
  const overrides = { target: "http://other.test", seed: "007", presets: PRESETS };
  const texts = [
    "# mine\n",
    "Target: demo # mine\nGlobal:\n",
    `# mine\n${CLEAN}`,
    "x-r: &r [cors] # mine\nglobal: *r",
    "target: &t http://a.test # mine\nglobal: &g [forward: *t]\nroutes: { /x: *g }",
    "{ global: [cors] } # mine",
  ];
  for (const source of texts) {
    const { config, text } = readConfig(source, { overrides });
    assert.deepEqual([config.target, config.seed, config.global.at(-1).name], [
      "http://other.test",
      "007",
      "flaky-socket messages",
    ]);
    assert.deepEqual(read(text), config);
    assert.match(text, /# mine/);
  }
});

test("any valid config reads the same from JSON, from YAML, from its own output and under other spellings", () => {
  const examples = [...allFaults().values()].map(({ name, example }) => ({ [name]: example }));
  const faults = fc.oneof(
    fc.constantFrom(...examples),
    fc.jsonValue({ maxDepth: 2 }).map((body) => ({ fail: { body } })),
  );
  const rules = fc.array(fc.array(faults, { minLength: 1, maxLength: 3 }).map((list) => Object.assign({}, ...list)), {
    maxLength: 4,
  });
  const respell = fc.constantFrom((key) => key.toUpperCase(), (key) => key.replace(/[A-Z]/g, "_$&").toLowerCase());
  fc.assert(
    fc.property(rules, respell, (global, spell) => {
      const json = JSON.stringify({ target: "demo", global });
      fc.pre(!/\d{16}/.test(json));
      const config = read(json, { json: true });
      assert.deepEqual(config.global.map(Object.keys), global.map(Object.keys));
      const respelt = global.map((one) =>
        Object.fromEntries(Object.entries(one).map(([key, value]) => [spell(key), value]))
      );
      for (const text of [asYaml(json), JSON.stringify(config), JSON.stringify({ target: "demo", global: respelt })]) {
        assert.deepEqual(read(text), config);
      }
    }),
    { seed: 6, numRuns: 300 },
  );
});

test("damaged text is read or refused, and never crashes the reader", () => {
  const damage = fc.array(
    fc.tuple(
      fc.nat(300),
      fc.nat(8),
      fc.constantFrom(..."{}[]:,-&*!|>'\"#?%\n\t ", "<<: ", "&a ", "*a ", "null", "__proto__", "? "),
    ),
    { minLength: 1 },
  );
  fc.assert(
    fc.property(fc.constantFrom(CLEAN, JSON.stringify(read(CLEAN))), damage, fc.boolean(), (text, edits, override) => {
      for (const [at, cut, added] of edits) {
        text = text.slice(0, at % text.length) + added + text.slice(at % text.length + cut);
      }
      try {
        read(text, override ? { overrides: { seed: 1, presets: [PRESETS[0]] } } : {});
      } catch (error) {
        assert.ok(error instanceof ConfigError && error.issues.length > 0, error.stack);
      }
    }),
    { seed: 7, numRuns: 4000 },
  );
});

test("a rule is read alike among few rules and among many", () => {
  const others = Array.from({ length: 200 }, (_, i) => `  /r${i}: [latency: 1]\n`).join("");
  for (const { name, example } of allFaults().values()) {
    const config = (options, routes) =>
      `${rule(`{ ${name}: ${JSON.stringify(options)}, latency: 7 }`)}routes:\n${routes}`;
    if (name === "latency") continue;
    assert.equal(
      JSON.stringify(read(config(example, others)).global),
      JSON.stringify(read(config(example, "")).global),
    );
    assert.deepEqual(issuesOf(config([[]], others)).issues, issuesOf(config([[]], "")).issues);
  }
});
