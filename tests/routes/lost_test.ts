import assert from "node:assert/strict";
import { until } from "../support/clients.ts";
import { test } from "../support/world.ts";

const FILE = "target: demo\n";
const RULE = `${FILE}global: [fail]\n`;

const reload = (p, body) => p.send("/reload", { body, headers: { "content-type": "application/yaml" } });
const lossesOf = async (p) => (await p.api("lost")).losses.map(({ base, yaml }) => [base, yaml]);

async function edit(t, p, text) {
  t.file("chaos.yaml", text);
  await until(async () => (await p.api("config")).yaml === text);
}

test("each loss is kept with the rules that it was made from, however many versions ago those ran", async (t) => {
  t.file("chaos.yaml", FILE);
  const p = await t.serve();
  for (let i = 0; i < 52; i++) await reload(p, `${FILE}# ${i}\n`);
  const { atRisk } = await p.api("lost");
  assert.deepEqual([atRisk.base, atRisk.yaml], [FILE, `${FILE}# 51\n`]);
  await edit(t, p, `${FILE}seed: 1\n`);
  await reload(p, RULE);
  await edit(t, p, `${FILE}seed: 2\n`);
  assert.deepEqual(await lossesOf(p), [[FILE, `${FILE}# 51\n`], [`${FILE}seed: 1\n`, RULE]]);

  const { losses, atRisk: none } = await p.api("lost");
  await p.send(`/_chaos/lost/${losses[0].id}`, { method: "DELETE" });
  await p.send("/_chaos/lost", { json: { losses } });
  assert.deepEqual([(await p.api("lost")).losses, none], [[losses[1]], null]);
  assert.equal((await p.send("/_chaos/lost", { json: { losses: [{ id: "a" }] } })).status, 400);
});

test("with a store, what was saved before a restart is no loss when it is deleted from the file", async (t) => {
  t.file("chaos.yaml", FILE);
  const start = () => t.serve(["--store", `${t.dir}/kv.db`]);
  const first = await start();
  await reload(first, RULE);
  await first.send("/_chaos/save", { method: "POST" });
  assert.equal((await first.api("lost")).atRisk, null);
  await reload(first, `${RULE}seed: 3\n`);
  await first.run.kill();
  t.file("chaos.yaml", `${FILE}# no rule\n`);
  assert.deepEqual(await lossesOf(await start()), [[RULE, `${RULE}seed: 3\n`]]);
});
