import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import process from "node:process";
import OpenAI from "openai";

const openai = new OpenAI({ apiKey: "sk-dummy-0123456789abcdef", baseURL: `${process.env.API}/v1` });
const messages = [{ role: "user", content: `It is ${new Date().toISOString()}` }];
const words = [];
for await (const { choices } of await openai.chat.completions.create({ model: "m", messages, stream: true })) {
  words.push(choices[0].delta.content);
}
assert.deepEqual(words, ["one", "two"]);
execFileSync("curl", ["-sSf", "-d", `id=${crypto.randomUUID()}`, `${process.env.API}/mail`]);
