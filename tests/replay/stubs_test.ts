import assert from "node:assert/strict";
import { editorJsonSchema } from "../../src/rules/config/json_schema.ts";
import { readConfig } from "../../src/rules/config/read.ts";
import { stubsSchema } from "../../src/rules/stubs/schema.ts";
import { test } from "../support/world.ts";

const alone = (t, stubs, more = {}) => t.proxy({ target: undefined, stubs, ...more });

test("a stub fills in its request's values, escaped for where they stand", async (t) => {
  const p = await alone(t, {
    "POST /json/:id": {
      body: { id: "{{params.id}}", n: "{{body.item.n}}", say: "to {{body.to}}", a: "{{uuid}}", b: "{{uuid}}" },
      headers: { location: "/x/{{params.id}}", "x-to": "{{body.to}}" },
    },
    "/xml": { body: "<a>{{query.q}}</a>", headers: { "content-type": "text/xml" } },
    "POST /form": { body: "{{body.card.brand}} {{other}}" },
  });
  const { json, headers } = await p.send("/json/a%22%20b", { json: { item: { n: 2 }, to: '"\r\n{{uuid}}' } });
  assert.deepEqual(json, { id: 'a" b', n: 2, say: 'to "\r\n{{uuid}}', a: json.b, b: json.a });
  assert.match(json.a, /^[\da-f-]{36}$/);
  assert.deepEqual([headers.location, headers["x-to"]], ["/x/a%22%20b", "%22%0D%0A%7B%7Buuid%7D%7D"]);
  assert.equal(headers["x-chaos-source"], "stub");
  assert.equal((await p.send("/xml?q=%3C%26")).text, "<a>&#60;&#38;</a>");
  const form = { body: "card[brand]=visa", headers: { "content-type": "application/x-www-form-urlencoded" } };
  assert.equal((await p.send("/form", form)).text, "visa {{other}}");
});

test("a stub fills in a parameter however its route spells it", async (t) => {
  const routes = ["/a/:id", "/b/{id}", "/c/{id:[0-9]+}", "/d{/:id}", "/e/*id"];
  const p = await alone(t, Object.fromEntries(routes.map((route) => [route, { body: "{{params.id}}" }])));
  for (const start of "abcde") assert.equal((await p.send(`/${start}/7`)).text, "7");
});

test("the most specific stub whose conditions hold answers, and a list does in turn until a reset", async (t) => {
  const p = await alone(t, {
    "/jobs/*": { body: "any" },
    "/jobs/:id": [{ body: "running" }, { when: { body: { stop: "true" } }, body: "stopped" }, { body: "done" }],
    "/jobs/7": { when: { header: { "x-a": "1" } }, body: "seven" },
  });
  const asked = [["/7", { headers: { "x-a": "1" } }], ["/7"], ["/1", { json: { stop: true } }], ["/1"], ["/1"], [
    "/1/2",
  ]];
  const texts = [];
  for (const [path, options] of asked) texts.push((await p.send(`/jobs${path}`, options)).text);
  assert.deepEqual(texts, ["seven", "running", "stopped", "done", "done", "any"]);
  await p.send("/_chaos/reset", { method: "POST" });
  assert.equal((await p.send("/jobs/1")).text, "running");
  const missing = await p.send("/other?token=hush");
  assert.deepEqual([missing.status, missing.headers["x-chaos-error"]], [502, "no-stub"]);
  assert.match(missing.text, /no stub answers GET \/other,/);
});

test("a request that a stub has looked into reaches the target whole", async (t) => {
  const p = await t.proxy({ stubs: { "POST /graphql": { when: { operation: "Me" }, body: "me" } } });
  const ask = (name) => p.send("/graphql", { json: { query: `query ${name} { id }` } });
  assert.deepEqual([(await ask("Me")).text, (await ask("You")).json.url], ["me", "/graphql"]);
  assert.deepEqual(p.up.seen.map(({ body }) => String(body)), ['{"query":"query You { id }"}']);
});

test("a stub's lost answer is a double write to the verdict", async (t) => {
  const global = [{ when: { first: 1 }, dropConnection: { phase: "response" } }];
  const p = await alone(t, { "POST /orders": { status: 201 } }, { global });
  assert.deepEqual(await p.statuses(2, "/orders", { json: {} }), [null, 201]);
  assert.deepEqual((await p.api("verdict")).findings.map(({ kind }) => kind), ["duplicate-write"]);
});

test("a lane's stubs come before the default rules', and before a service's if they name it", async (t) => {
  const services = { pay: { host: "pay.test", stubs: { "/a": { body: "pay" } } } };
  const p = await alone(t, { "/a": { body: "main a" }, "/b": { body: "main b" } }, { services });
  const stubs = { "/a": [{ body: "lane" }, { when: { service: "pay" }, body: "lane pay" }] };
  assert.ok((await p.lane("one", { stubs })).status < 300);
  const headers = { "x-chaos-lane": "one" };
  const asked = [["/a", { headers }], ["/b", { headers }], ["/a"], ["http://pay.test/a"], ["http://pay.test/a", {
    headers,
  }]];
  const texts = await Promise.all(asked.map(async (one) => (await p.send(...one)).text));
  assert.deepEqual(texts, ["lane", "main b", "main a", "pay", "lane pay"]);
  assert.equal((await p.send("http://pay.test/b")).headers["x-chaos-error"], "no-stub");
});

test("a page of another origin can call stubs that have no target", async (t) => {
  const p = await alone(t, { "PUT /a": { body: "put" } });
  const origin = "http://localhost:3000";
  const asked = await p.send("/a", { method: "OPTIONS", headers: { origin, "access-control-request-method": "PUT" } });
  assert.deepEqual([asked.status, asked.headers["access-control-allow-methods"]], [204, "PUT"]);
  assert.equal(
    (await p.send("/a", { method: "PUT", headers: { origin } })).headers["access-control-allow-origin"],
    origin,
  );
});

Deno.test("a stub that could not work is refused, with its place", () => {
  for (
    const [stubs, message] of [
      [
        '{ "GET /a/:id": { body: "{{params.name}}" } }',
        /\{\{params.name\}\} is not in this route, which has params.id/,
      ],
      ['{ "/a": { status: 204, body: x } }', /a 204 has no body/],
      ['{ "/a": { stats: 200 } }', /status/],
      ['{ "/a": [] }', /expected an answer/],
      ['{ "/a": { when: { service: pay } } }', /there is no service "pay"/],
      ['{ "GET a b": {} }', /GET a b/],
    ]
  ) {
    const isPlaced = ({ issues: [issue] }) => issue.line === 1 && message.test(issue.path + issue.message);
    assert.throws(() => readConfig(`stubs: ${stubs}`), isPlaced, stubs);
  }
});

Deno.test("an editor takes one answer as well as a list", () => {
  const [list, one] = editorJsonSchema(stubsSchema).anyOf[0].additionalProperties.anyOf;
  assert.deepEqual([list.type, one], ["array", list.items]);
});
