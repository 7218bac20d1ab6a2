// Real retry logic, graded by the verdict. A run of hasty retries is left out: a busy machine would slow it down.
import assert from "node:assert/strict";
import ky from "ky";
import OpenAI from "openai";
import { range } from "../support/clients.ts";
import { respond } from "../support/upstreams.ts";
import { test } from "../support/world.ts";

const LOST_ANSWER = { when: { first: 1 }, dropConnection: { phase: "response" } };
const limited = (seconds) => ({ failFirstN: { n: 1, status: 429, headers: { "retry-after": seconds } } });

const openai = (url, options) => new OpenAI({ baseURL: `${url}/v1`, apiKey: "test", ...options }).chat.completions;
const CHAT = { model: "mock", messages: [{ role: "user", content: "Hello" }] };
// ky leaves a failed response unread, which Deno reports as a leak.
const hooks = { beforeRetry: [async ({ error }) => void await error.response?.text()] };
const read = (url, retry = {}) => ky(url, { retry, hooks }).json();
const order = (url, headers) => ky.post(url, { json: { cents: 500 }, headers, retry: { methods: ["post"] } }).json();

for (
  const [name, rule, call, expected] of [
    ["ky's default backoff", { failFirstN: { n: 1 } }, (url) => read(url), []],
    ["ky waiting out Retry-After", limited(1), (url) => read(url), []],
    [
      "ky cutting Retry-After short",
      limited(30),
      (url) => read(url, { maxRetryAfter: 300 }),
      ["ignored-retry-after"],
    ],
    ["ky repeating a POST under its key", LOST_ANSWER, (url) => order(url, { "idempotency-key": "a" }), []],
    ["ky repeating a POST with no key", LOST_ANSWER, (url) => order(url), ["duplicate-write"]],
    ["the OpenAI SDK waiting out Retry-After", limited(1), (url) => openai(url).create(CHAT), []],
    ["the OpenAI SDK repeating a lost completion", LOST_ANSWER, (url) => openai(url).create(CHAT), ["duplicate-write"]],
  ]
) {
  test(`${name} gets ${expected[0] ?? "no finding"}`, async (t) => {
    const p = await t.rules(rule);
    await call(p.url);
    const { findings, warnings } = await p.api("verdict");
    assert.deepEqual([findings.map(({ kind }) => kind), warnings], [expected, []]);
    assert.equal((await p.entries()).length, 2);
  });
}

test("the OpenAI SDK reads a stream as it does direct, and meets each sse fault at the right token", async (t) => {
  const tokens = range(8).map((i) => `é${i} `);
  const events = tokens.map((content) => JSON.stringify({ choices: [{ index: 0, delta: { content } }] }));
  const stream = [...events, "[DONE]"].map((data) => `data: ${data}\n\n`).join("");
  const reply = respond({ "content-type": "text/event-stream" }, stream);
  const p = await t.proxy({}, { reply });
  const tokensFrom = async (url) => {
    const got = [];
    try {
      for await (const chunk of await openai(url, { maxRetries: 0 }).create({ ...CHAT, stream: true })) {
        got.push(chunk.choices[0].delta.content);
      }
      return { got };
    } catch (error) {
      return { got, error };
    }
  };
  const tokensWith = async (rule) => {
    await p.reload({ global: [rule] });
    return await tokensFrom(p.url);
  };

  assert.deepEqual(await tokensFrom(p.up.url), { got: tokens });
  assert.deepEqual(await tokensFrom(p.url), { got: tokens });
  assert.deepEqual(await tokensWith({ slice: { bytes: 7, delayMs: 1 } }), { got: tokens });
  assert.deepEqual(await tokensWith({ sse: { endAfter: 3 } }), { got: tokens.slice(0, 3) });

  const failed = await tokensWith({ sse: { injectAfter: 3, inject: { data: { error: { message: "Overloaded" } } } } });
  assert.deepEqual([failed.got, failed.error.message], [tokens.slice(0, 3), "Overloaded"]);
  assert.ok(failed.error instanceof OpenAI.APIError);

  const cut = await tokensWith({ sse: { cutAfter: 3 } });
  assert.deepEqual(cut.got, tokens.slice(0, 3));
  assert.ok(cut.error instanceof TypeError);
});
