import assert from "node:assert/strict";
import OpenAI from "openai";
import { range } from "../support/clients.ts";
import { respond } from "../support/upstreams.ts";
import { test } from "../support/world.ts";

const openai = (url, options) => new OpenAI({ baseURL: `${url}/v1`, apiKey: "test", ...options }).chat.completions;
const CHAT = { model: "mock", messages: [{ role: "user", content: "Hello" }] };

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
