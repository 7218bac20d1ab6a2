// Each fixture holds rows that its format wrote, with any lane's expiry moved far off. Never change or remove a row.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "../support/world.ts";

/** `keeps` may leave rows out, as their expiry would. */
async function serveFixture(t, name, keeps = () => true) {
  const { file, rows } = JSON.parse(readFileSync(new URL(name, import.meta.url), "utf8"));
  using kv = await Deno.openKv(`${t.dir}/kv.db`);
  for (const [key, value] of rows) if (keeps(key)) await kv.set(key, Uint8Array.fromBase64(value));
  t.file("chaos.yaml", file);
  return { ...await t.serve(["--store", "kv.db"]), file };
}

const found = async (p) => (await p.api("verdict")).findings.map(({ kind, entries }) => [kind, entries]);

test("a store of format 1 opens whole: rules, history, lane, counts, journal and stats", async (t) => {
  const p = await serveFixture(t, "format_1.json");
  const { file } = p;
  const { version, seed, yaml } = await p.api("config");
  assert.deepEqual([version, seed, yaml.split("\n")[0], (await p.api("versions")).versions[0].yaml], [
    2,
    42,
    "# Café",
    file,
  ]);
  const entries = (await p.entries()).map(({ path, query, status, faults }) => [path, query, status, faults[0].rule]);
  assert.deepEqual(entries, Array(2).fill(["/users", "token=[redacted]", 503, "first three"]));
  assert.deepEqual((await p.api("stats")).rules.map(({ fired }) => fired), [2]);
  assert.deepEqual([await p.statuses(2, "/users"), (await p.send("/_chaos/via/kept/")).status], [[503, 200], 418]);
});

test("the findings of a store of format 1 are still there, and it takes a reset", async (t) => {
  const p = await serveFixture(t, "format_1_findings.json");
  assert.deepEqual(await found(p), [["duplicate-write", [1, 2]]]);
  assert.deepEqual((await p.entries()).map(({ host, operation }) => [host, operation]), [[null, null], [null, null]]);
  await p.send("/_chaos/reset", { method: "POST" });
  assert.deepEqual([await found(p), await p.statuses(2, "/orders", { json: {} })], [[], [503, 201]]);
});

test("a store of format 2 opens whole: counts since its reset, operations and findings", async (t) => {
  const p = await serveFixture(t, "format_2.json");
  assert.deepEqual((await p.entries()).map(({ host, operation }) => `${host} ${operation}`), ["demo Pay", "demo Pay"]);
  assert.deepEqual([await found(p), (await p.api("stats")).requests], [[["duplicate-write", [2, 3]]], 2]);
  assert.deepEqual(await p.statuses(1, "/orders", { json: {} }), [201]);
});

test("its killed instance is told of, but not in the lane that was made afterwards", async (t) => {
  const p = await serveFixture(t, "format_2.json");
  const isMissing = async (query) => /may be missing/.test((await p.api(`verdict${query}`)).warnings);
  assert.deepEqual([await isMissing(""), await isMissing("?lane=later")], [true, false]);
  assert.equal((await p.send("/_chaos/via/later/")).status, 418);
});

test("its findings outlast its entries", async (t) => {
  const p = await serveFixture(t, "format_2.json", (key) => key[3] !== "batches");
  const { findings, warnings } = await p.api("verdict");
  assert.deepEqual([await p.entries(), findings.length, warnings.filter((text) => /unjudged/.test(text))], [[], 1, []]);
});
