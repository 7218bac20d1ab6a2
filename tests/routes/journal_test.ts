import assert from "node:assert/strict";
import Ajv from "ajv/dist/2020.js";
import { parse } from "yaml";
import { controlRoutes } from "../../routes/control.ts";
import { ROUTES } from "../../routes/list.ts";
import { operations } from "../../routes/openapi.ts";
import { PRESETS } from "../../src/rules/config/presets.ts";
import { connect, range, until } from "../support/clients.ts";
import { respond } from "../support/upstreams.ts";
import { test } from "../support/world.ts";

test("cursors page through every entry once, with filters, and clearing loses no place", async (t) => {
  const p = await t.rules({ failNth: { n: 2 } });
  for (const i of range(7)) await p.send(`/${i}`);
  const paths = async (query) => (await p.entries(query)).map(({ path }) => path).join("");
  const { cursor } = await p.api("journal?limit=3");
  assert.deepEqual([await paths(`after=${cursor}`), await paths("faulted=true&limit=2"), await paths("last=2")], [
    "/3/4/5/6",
    "/1/3",
    "/5/6",
  ]);
  assert.equal((await p.send("/_chaos/journal", { method: "DELETE" })).status, 204);
  await p.send("/7");
  const page = await p.api(`journal?after=${cursor}`);
  assert.deepEqual([page.entries.map(({ path }) => path), page.dropped], [["/7"], 0]);
});

test("credentials leave in no record, and reach the upstream all the same", async (t) => {
  const reply = respond({
    "set-cookie": "s=hunter2",
    location: "/cb?ok=1#access_token=hunter2",
    "X-Amz-Signature": "hunter2",
  }, "");
  const p = await t.proxy({ global: [{ rateLimit: { limit: 1, windowMs: "1m", key: "authorization" } }] }, { reply });
  const path =
    "/a?keep=visible&API_KEY=hunter2&pass%77ord=hunter2&a=1;clientSecret=hunter2&next=%2Fb%3Ftoken%3Dhunter2";
  const headers = {
    authorization: "hunter2",
    cookie: "s=hunter2",
    "X-ApiKey": "hunter2",
    referer: "http://a.test/?token=hunter2",
  };
  await p.statuses(3, path, { headers });
  for (const route of ["journal", "journal.har", "verdict", "verdict?format=junit"]) {
    const { text } = await p.send(`/_chaos/${route}`);
    assert.doesNotMatch(text, /hunter2/, route);
    assert.match(text, /visible/, route);
  }
  assert.deepEqual([p.up.seen[0].url, p.up.seen[0].headers.authorization], [path, "hunter2"]);
});

test("HAR has the fields that 1.2 requires, with timings that add up", async (t) => {
  const p = await t.proxy({ routes: { "/drop": ["dropConnection"] } });
  await p.statuses(1, "/a?b=c");
  await p.send("/drop");
  const { log } = await p.api("journal.har");
  const [{ request, response, timings, time }, dropped] = log.entries;
  assert.deepEqual([log.version, request.url, request.queryString, dropped.response.status], ["1.2", `${p.url}/a?b=c`, [
    { name: "b", value: "c" },
  ], 0]);
  const shared = ["httpVersion", "cookies", "headers", "headersSize", "bodySize"];
  assert.ok(
    [...shared, "method"].every((key) => key in request) &&
      [...shared, "statusText", "content", "redirectURL"].every((key) => key in response),
  );
  assert.ok(Math.abs(timings.send + timings.wait + timings.receive - time) < 0.02);
});

test("events tell of versions, entries and a lane's end", async (t) => {
  const p = await t.proxy();
  await p.lane("a");
  const wire = await connect(t, p.port);
  wire.write("GET /_chaos/events?lane=a HTTP/1.0\r\n\r\n");
  await until(() => /event: version\ndata: \{"lane":"a","version":1/.test(wire.text));
  await p.send("/_chaos/via/a/seen");
  await p.lane("a");
  await until(() => /event: journal\ndata: .*"\/seen"/.test(wire.text) && wire.text.includes('"version":2'));
  await p.send("/_chaos/lanes/a", { method: "DELETE" });
  await until(() => wire.text.includes("event: end") && wire.ending);
});

test("metrics count proxied requests, faults and reloads, under labels that traffic cannot multiply", async (t) => {
  const p = await t.rules({ name: "mine", failNth: { n: 3 } });
  for (const i of range(6)) await p.send(`/mine/${i}`);
  await p.reload({ nonsense: 1 });
  const { text } = await p.send("/_chaos/metrics");
  const lines = [
    'requests_total{outcome="forwarded"} 4',
    'faults_total{fault="failNth"} 2',
    'reloads_total{result="refused"} 1',
    'request_duration_seconds_bucket{le="+Inf"} 6',
  ];
  for (const line of lines) assert.ok(text.includes(`\nchaos_edge_${line}\n`), line);
  assert.doesNotMatch(text, /mine/);
});

const ajv = () => new Ajv.default({ strict: false, validateFormats: false });

test("every route answers as the OpenAPI document says", async (t) => {
  const p = await t.rules({ truncate: { bytes: 999 }, latency: 1 });
  await p.lane("1");
  const { paths } = await p.api("openapi.json");
  const deletesLast = (a, b) => (a.method === "DELETE") - (b.method === "DELETE");
  for (const { method, path, takes } of operations(ROUTES).reverse().toSorted(deletesLast)) {
    const key = `${method} ${path}`;
    if (/events$|socket$|save$|\/send$|open\//.test(path)) continue;
    await p.send("/x");
    const reply = await p.send(path.replace(/\{\w+\}/, path.includes("journal") ? (await p.lastEntry()).id : 1), {
      method,
      json: key === "POST /_chaos/lost" ? { losses: [] } : takes && { target: "demo", global: ["cors"] },
    });
    const schema = paths[path][method.toLowerCase()].responses[reply.status].content?.["application/json"]?.schema;
    assert.ok(reply.status < 300, key);
    const validate = ajv().compile(schema ?? true);
    assert.ok(validate(reply.json), `${key}: ${JSON.stringify(validate.errors)}`);
  }
});

test("the OpenAPI document has every route that the router serves, but the dashboard's files", async (t) => {
  const { paths } = await (await t.proxy()).api("openapi.json");
  const documented = Object.entries(paths).flatMap(([path, methods]) =>
    Object.keys(methods).map((method) => `${method.toUpperCase()} ${path}`)
  );
  const served = controlRoutes({}, { loopback: true }, false).routes.filter(({ method }) => method !== "ALL")
    .map(({ method, path }) => `${method} /_chaos${path.replace(/:(\w+)(\{.*?\})?/g, "{$1}")}`);
  const others = ["GET /_chaos/*", "GET /_chaos/assets/{path}", "POST /reload"];
  assert.deepEqual(new Set([...served, "POST /reload"]), new Set([...documented, ...others]));
});

test("the editors' schema takes configs as people write them, and catches slips", async (t) => {
  const p = await t.proxy();
  const isValid = ajv().compile(await p.api("schema.json"));
  const examples = (await p.api("faults")).faults.map(({ name, example }) => ({ [name]: example }));
  const short = ["dropConnection", { cors: null }, { latency: "1.5s", when: { method: "GET", query: { v: 2 } } }, {
    fail: { headers: { "retry-after": 2 } },
  }];
  for (const rule of [...examples, ...short, ...PRESETS.flatMap(({ yaml }) => parse(yaml))]) {
    assert.ok(isValid({ "x-mine": 1, target: "demo", global: [rule], routes: null }), JSON.stringify(rule));
  }
  for (const rule of [{ latncy: 1 }, "latency", { failRandomly: { rate: 10 } }, { fail: { stauts: 500 } }]) {
    assert.ok(!isValid({ target: "demo", global: [rule] }), JSON.stringify(rule));
  }
});
