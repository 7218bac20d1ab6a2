import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import fs, { chmodSync, lstatSync, readdirSync, readFileSync, statSync, symlinkSync } from "node:fs";
import { parse } from "yaml";
import { connect } from "../../src/client.ts";
import { Instance } from "../../src/instance.ts";
import { fileTextFor } from "../../src/rules/config/file_text.ts";
import { PRESETS } from "../../src/rules/config/presets.ts";
import { configAsJson, readConfig } from "../../src/rules/config/read.ts";
import { until } from "../support/clients.ts";
import { MAIN } from "../support/processes.ts";
import { test } from "../support/world.ts";

const FIRST = "# Mine.\ntarget: demo\n";
const SECOND = `${FIRST}global:\n  - failFirstN: { n: 1 }   # once\n`;

const reload = (p, body) => p.send("/reload", { body, headers: { "content-type": "application/yaml" } });
const save = (p, headers) => p.send("/_chaos/save", { method: "POST", headers });
const isIn = (p, state) => until(async () => (await p.api("file")).state === state);

/** A file that was loaded with `FIRST`, under rules that have since become `SECOND`. */
async function unsaved(t, file) {
  const instance = new Instance({ listener: "socket", log: { warn() {} } });
  t.defer(() => instance.close());
  await instance.start(readConfig(FIRST), {}, { source: "file" });
  await instance.changes.apply({ lane: "", source: "library", read: () => readConfig(SECOND) });
  return { rules: instance.keepRulesIn(file, {}, FIRST), running: instance.lanes.default };
}

test("a save writes the rules through a link, restarts no count, and never overwrites an edit", async (t) => {
  const [real, link] = [t.file("real.yaml", FIRST), `${t.dir}/chaos.yaml`];
  symlinkSync(real, link);
  chmodSync(real, 0o640);
  const p = await t.serve();
  await isIn(p, "same");
  await reload(p, SECOND);
  assert.deepEqual(await p.api("file?texts=true"), {
    path: "chaos.yaml",
    state: "differs",
    issues: [],
    savedVersion: null,
    text: FIRST,
    toSave: SECOND,
  });
  assert.deepEqual(await p.statuses(2, "/users"), [503, 200]);
  assert.equal((await save(p, { "if-match": '"1"' })).status, 412);
  assert.equal((await p.send("/_chaos/save?lane=a", { method: "POST" })).status, 400);
  assert.deepEqual(await connect(p.url).save(), { ok: true, version: 2, path: "chaos.yaml", warnings: [] });
  assert.equal(readFileSync(real, "utf8"), SECOND);
  assert.deepEqual([lstatSync(link).isSymbolicLink(), statSync(real).mode & 0o777], [true, 0o640]);
  assert.deepEqual(readdirSync(t.dir).sort(), ["chaos.yaml", "real.yaml"]);
  assert.deepEqual(await p.statuses(1, "/users"), [200]);

  // The watcher comes across the save only after this, and must not load it.
  await reload(p, `${SECOND}seed: 3\n`);
  await new Promise((resolve) => setTimeout(resolve, 400));
  t.file("real.yaml", `${FIRST}global: [latncy]\n`);
  await until(() => p.run.output.includes("version 3 still runs"));
  const { state, issues: [{ line }] } = await p.api("file");
  assert.deepEqual([state, line, (await save(p)).status], ["broken", 3, 409]);
  assert.match(readFileSync(real, "utf8"), /latncy/);

  t.file("real.yaml", FIRST);
  await until(() => p.run.output.includes("POST /_chaos/versions/3/restore"));
  await isIn(p, "same");
});

test("a save is refused with no file, a read-only one, or an edit that was not loaded", async (t) => {
  const library = await t.library();
  assert.deepEqual([(await save(library)).status, (await library.api("file")).state], [409, "none"]);
  const file = t.file("chaos.yaml", FIRST);
  const p = await t.serve(["--no-watch"]);
  await reload(p, SECOND);
  t.file("chaos.yaml", `${FIRST}# unseen\n`);
  assert.match((await save(p)).json.error, /chaos.yaml has changed/);
  assert.match(readFileSync(file, "utf8"), /unseen/);
  t.file("chaos.yaml", FIRST);
  chmodSync(file, 0o444);
  assert.deepEqual([(await save(p)).status, readFileSync(file, "utf8")], [409, FIRST]);
  chmodSync(file, 0o644);
  assert.equal((await save(p)).status, 200);
});

test("with a store, a restart does not take a save for an edit of the file", async (t) => {
  t.file("chaos.yaml", FIRST);
  const first = await t.serve(["--store", "kv.db"]);
  await reload(first, SECOND);
  await save(first);
  await reload(first, `${SECOND}seed: 3\n`);
  await first.run.kill();
  const second = await t.serve(["--store", "kv.db"]);
  assert.deepEqual([(await second.api("config")).seed, (await second.api("file")).state], [3, "differs"]);
});

for (const flags of [["--no-watch"], []]) {
  test(`a save on one instance does not cost another its next change, with [${flags}]`, async (t) => {
    const file = t.file("chaos.yaml", FIRST);
    const start = () => t.serve(["--store", "kv.db", ...flags]);
    const [a, b] = await Promise.all([start(), start()]);
    await reload(a, SECOND);
    assert.deepEqual(await a.statuses(1, "/users"), [503]);
    assert.equal((await save(a)).status, 200);
    assert.deepEqual(await a.statuses(1, "/users"), [200]);
    assert.equal((await reload(b, `${SECOND}seed: 3\n`)).status, 200);
    await a.run.kill();
    const again = await start();
    assert.deepEqual([(await again.api("config")).seed, (await b.api("file")).state], [3, "differs"]);
    assert.equal((await save(b)).status, 200);
    assert.match(readFileSync(file, "utf8"), /seed: 3/);
  });
}

const EDITORS = {
  "in place": (file, text) => fs.writeFileSync(file, text),
  "by a rename": (file, text) => (fs.writeFileSync(`${file}~`, text), fs.renameSync(`${file}~`, file)),
};

/** Has `act` happen just before the next call of a function of node:fs. */
function beforeNext(t, name, act) {
  const original = fs[name];
  const use = (one) => fs[name] = one;
  use((...args) => (use(original), act(), original(...args)));
  t.defer(() => use(original));
}

test("an edit that lands at any step of a save is kept, and the save is refused", async (t) => {
  const steps = [["linkSync"], ["chmodSync"], ["renameSync", "in place"]];
  for (const [step, only] of steps) {
    for (const editor of only ? [only] : Object.keys(EDITORS)) {
      const file = t.file("chaos.yaml", FIRST);
      const { rules, running } = await unsaved(t, file);
      beforeNext(t, step, () => EDITORS[editor](file, `${FIRST}# edited\n`));
      await assert.rejects(rules.save(running), { status: 409, message: /has changed/ }, `${editor}, ${step}`);
      assert.deepEqual([readFileSync(file, "utf8"), readdirSync(t.dir)], [`${FIRST}# edited\n`, ["chaos.yaml"]]);
    }
  }
});

test("an edit that lands just after a save is not taken for the save", async (t) => {
  const file = t.file("chaos.yaml", FIRST);
  const { rules, running } = await unsaved(t, file);
  beforeNext(t, "rmSync", () => fs.writeFileSync(file, `${FIRST}# edited\n`));
  await rules.save(running);
  assert.equal(rules.status(running).state, "changed");
});

// A container may forbid mount namespaces, even in CI. There, only the refused link below is tried.
const canMount = spawnSync("unshare", ["-rm", "true"]).status === 0;

test("a file that cannot be renamed over is saved in place", async (t) => {
  const file = t.file("chaos.yaml", FIRST);
  const [{ rules, running }, { ino }] = [await unsaved(t, file), statSync(file)];
  beforeNext(t, "linkSync", () => assert.fail(Object.assign(new Error("another device"), { code: "EXDEV" })));
  await rules.save(running);
  assert.deepEqual([readFileSync(file, "utf8"), statSync(file).ino, readdirSync(t.dir)], [SECOND, ino, ["chaos.yaml"]]);
});

if (canMount) {
  test("a file that is mounted by itself is saved in place, until it is replaced outside", async (t) => {
    const outside = t.file("outside.yaml", `${FIRST}# ${"long ".repeat(50)}\n`);
    t.file("chaos.yaml", "");
    const main = ["unshare", "-rm", "sh", "-c", 'mount --bind outside.yaml chaos.yaml && exec "$@"', "sh", ...MAIN];
    const p = await t.serve(["--no-watch"], { main });
    await reload(p, SECOND);
    assert.deepEqual([(await save(p)).status, readFileSync(outside, "utf8")], [200, SECOND]);
    EDITORS["by a rename"](outside, FIRST);
    await reload(p, `${SECOND}seed: 3\n`);
    assert.match((await save(p)).json.error, /replaced outside this container; mount its folder/);
  });
}

Deno.test("what flags add stays out of the file, and what is saved loads as the same rules", () => {
  const file = "# Mine.\ntarget: http://own.test # kept\nglobal:\n  - cors\n";
  const overrides = { target: "demo", seed: 5, presets: [PRESETS[0]], intercept: ["api.test"] };
  const running = readConfig(file, { overrides }).text;
  const saved = (text, isJson = false) => {
    const draft = readConfig(text);
    const result = fileTextFor(draft, { text: file, isJson, overrides });
    const again = readConfig(result.text, { overrides, json: isJson });
    assert.equal(configAsJson(again.config) === configAsJson(draft.config), result.isExact);
    assert.deepEqual(readConfig(again.text).config, again.config);
    return result;
  };
  assert.deepEqual(saved(running.replace("cors", "hang")), { text: file.replace("cors", "hang"), isExact: true });
  assert.deepEqual(JSON.parse(saved(running, true).text), parse(file));
  assert.ok(saved(running.replace(/(- name: .*\n)/, "$1    enabled: false\n")).isExact);
  const elsewhere = saved(running.replace("target: demo", "target: http://new.test"));
  assert.deepEqual([parse(elsewhere.text).target, elsewhere.isExact], ["http://new.test", false]);
  assert.ok(saved(running.replace("cors", "fail: { headers: { x-v: 1.10 } }"), true).isExact);
});
