import assert from "node:assert/strict";
import { cpSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { test } from "../../support/world.ts";
import { reportFile } from "../../sweep/support.ts";
import { PYTHON, withPython } from "../python.ts";
import { cli } from "../support.ts";
import { NEEDS, NODE_MODULES, PASSWORD, startDatabases } from "./servers.ts";

const here = (name) => new URL(name, import.meta.url).pathname;
const withClients = { ...NEEDS, lacks: [...NEEDS.lacks, ...withPython("pytest", "psycopg_pool", "redis").lacks] };

async function sweep(t, ...args) {
  const { code, output } = await cli(t, ["sweep", ...args]);
  assert.ok(code === 0 || code === 3, output);
  const report = JSON.parse(reportFile(t, "report.json"));
  const listed = (all) => all.map(({ kind, tests }) => `${kind} ${tests.map((id) => id.split(/::| > /)[1])}`);
  return { ...report, output, bugs: listed(report.bugs), advice: listed(report.advice) };
}

test("real clients and their pools get over a reset and a lost answer", async (t) => {
  const { services } = await startDatabases(t);
  const global = [
    { when: { service: "db", body: "RESET" }, dropConnection: { mode: "reset" } },
    { when: { service: "cache", body: "LOSE" }, dropConnection: { phase: "response" } },
  ];
  t.file("chaos.yaml", JSON.stringify({ services, global }));
  for (const command of [[PYTHON, here("pools.py")], ["node", here("pools.mjs")]]) {
    const { code, stdout, output } = await cli(t, ["run", "--strict", "--", ...command]);
    assert.equal(code, 0, output);
    assert.deepEqual(JSON.parse(/^\[.*/m.exec(stdout)[0]), [1, "failed", 3e6, "failed", 1, "hello"]);
  }
}, withClients);

test("a sweep finds what the app's database code gets wrong, and leaves the tests' own queries alone", async (t) => {
  const { services } = await startDatabases(t);
  t.file("chaos.yaml", JSON.stringify({ services }));
  cpSync(here("bank"), t.dir, { recursive: true });
  const pytest = ["--", PYTHON, "-m", "pytest", "-p", "no:cacheprovider", "test_bank.py"];
  const flags = ["--faults", "reset", "--timeout", "4s"];
  const { bugs, advice, trials, notSwept, output } = await sweep(t, ...flags, ...pytest, "-k", "not steps");
  assert.deepEqual([bugs, advice], [["wrong-result test_accounts", "no-recovery test_audit"], []], output);
  assert.deepEqual(
    trials.filter(({ test }) => test.endsWith("test_transfer")).map(({ faults, site }) => [faults[0].exchange, site]),
    [["first in test_transfer", "bank.py:22"], ["last in test_transfer", "bank.py:21"]],
  );
  assert.ok(notSwept.some(({ what }) => what === "TCP db, in test_bank.py::test_schema"), output);
  for (const file of readdirSync(`${t.dir}/chaos-report`, { recursive: true }).filter((name) => name.includes("."))) {
    assert.ok(!readFileSync(`${t.dir}/chaos-report/${file}`, "utf8").includes(PASSWORD), file);
  }

  const check = ["--check", `${PYTHON} check.py`, "--test", "test_bank.py::test_steps"];
  assert.deepEqual((await sweep(t, "--faults", "reset", ...check, ...pytest)).bugs, ["broken-check test_steps"]);
}, withClients);

test("a sweep tells the app's connection from one that a test hands it, in files that run side by side", async (t) => {
  const { services } = await startDatabases(t);
  t.file("chaos.yaml", JSON.stringify({ services, discover: true }));
  symlinkSync(NODE_MODULES, `${t.dir}/node_modules`);
  cpSync(here("shop"), t.dir, { recursive: true });
  const hook = `HOOK_URL=${(await t.upstream()).url}/hook`;
  const node = ["--", "env", hook, "node", "--test", "--test-concurrency=2", "own.spec.mjs", "given.spec.mjs"];
  const { bugs, advice, output } = await sweep(t, "--faults", "lost-answer", ...node);
  assert.deepEqual(
    [bugs, advice],
    [["wrong-result counts", "crash saves"], ["crash reads", "no-recovery reads", "not-retried notifies"]],
    output,
  );
  assert.match(output, /did the work\s+twice/);
}, NEEDS);
