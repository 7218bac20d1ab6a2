// Runs a copy of a small project under the probe, and reads what the probe said.
import assert from "node:assert/strict";
import { cpSync, existsSync, mkdirSync, readFileSync, realpathSync, symlinkSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import process from "node:process";
import { fileURLToPath } from "node:url";
import { Rounds } from "../../../src/run/origins/rounds.ts";
import { installProbes } from "../../../src/run/probes/install.ts";
import { node } from "../../../src/run/probes/node.ts";
import { probeEvent } from "../../../src/run/probes/protocol.ts";
import { launch } from "../../support/processes.ts";

const HERE = fileURLToPath(new URL(".", import.meta.url));

export const NODES = ["node", ...process.env.CHAOS_TEST_NODES?.split(":") ?? []];

function release(folder, program, lacks = []) {
  const modules = join(folder, "node_modules");
  if (!existsSync(modules)) lacks.push(`the packages of ${folder}`);
  return { name: basename(folder), modules, node: program, needs: ["node"], lacks };
}

export const OLDEST = release(join(HERE, "releases/oldest"), "node");
export const NEWEST = release(join(HERE, "releases/newest"), NODES.at(-1), NODES[1] ? [] : ["CHAOS_TEST_NODES"]);

/** To try releases in between, name folders that have them installed in `CHAOS_TEST_RUNNERS`. */
export const RELEASES = process.env.CHAOS_TEST_RUNNERS?.split(":").map((folder) => release(folder, NEWEST.node)) ??
  [OLDEST, NEWEST];

export function createProject(t, name, { modules, node: program = "node" } = {}) {
  const base = realpathSync(t.dir);
  const [root, cache] = [join(base, "project"), join(base, "cache")];
  cpSync(join(HERE, "projects", name), root, { recursive: true });
  cpSync(join(HERE, "projects/mark.cjs"), join(root, "mark.cjs"));
  mkdirSync(cache);
  if (modules) symlinkSync(modules, join(root, "node_modules"));
  const PATH = [join(root, "node_modules/.bin"), ...program === "node" ? [] : [dirname(program)], process.env.PATH];
  const plain = { PATH: PATH.join(":"), TMPDIR: base, CI: "" };
  const probed = { ...plain, ...installProbes({ folder: join(base, "probes"), root }, [node], {}) };
  let runs = 0;

  /** `command` is a list of words, or a shortcut. */
  function start(command, { select, repeat, liftLimits = false, env } = {}) {
    const [events, planFile] = [join(base, `events-${++runs}`), join(base, `plan-${runs}`)];
    const tests = select?.map((id) => ({ id, file: join(root, id.split(" > ")[0]) }));
    const plan = { events, routePort: 0, root, caFile: "", proxyUrl: "", cache, tests, repeat, liftLimits };
    writeFileSync(events, "");
    writeFileSync(planFile, JSON.stringify(plan));
    const { argv = command, cwd = root } = command;
    const run = launch(t, argv, { cwd, env: { ...probed, ...command.env, ...env, CHAOS_PROBE: planFile } });
    return Object.assign(run, { read: () => readEvents(events, repeat && new Rounds()) });
  }

  return {
    root,
    start,
    read: (path) => readFileSync(join(root, path), "utf8"),
    write(path, text) {
      mkdirSync(dirname(join(root, path)), { recursive: true });
      writeFileSync(join(root, path), text);
    },
    has: (path) => existsSync(join(root, path)),
    alone: (command, env) => launch(t, command, { cwd: root, env: { ...plain, ...env } }).exited,
    async run(command, options) {
      const { code, output, stdout, read } = await start(command, options).exited;
      return { code, output, stdout, ...read() };
    },
  };
}

/** Each mark comes with the tests that were open as it was made, and their phases. */
function readEvents(file, rounds) {
  const events = readFileSync(file, "utf8").split("\n").slice(0, -1).map((line) => JSON.parse(line))
    .map((event) => rounds?.renamed(event) ?? event);
  const [tests, marks, open] = [{}, [], new Map()];
  for (const event of events) {
    if (event.type !== "mark") probeEvent.parse(event);
    if (event.type === "test-start") {
      assert.ok(!tests[event.test], `${event.test} started twice`);
      tests[event.test] = { file: event.file, parent: event.parent };
      open.set(event.test, "setup");
    } else if (event.type === "phase") {
      assert.ok(open.has(event.test), `${event.test} is not open`);
      open.set(event.test, event.phase);
    } else if (event.type === "test-end") {
      assert.ok(open.delete(event.test), `${event.test} is not open`);
      Object.assign(tests[event.test], { result: event.result, error: event.error });
    } else if (event.type === "mark") marks.push({ ...event, open: Object.fromEntries(open) });
  }
  const ofType = (wanted) => events.filter(({ type }) => type === wanted);
  return {
    events,
    tests,
    marks,
    results: Object.fromEntries(Object.entries(tests).map(([id, { result }]) => [id, result])),
    marked: marks.map(({ what }) => what),
    runners: ofType("runner"),
    notes: ofType("note").map(({ message }) => message),
    isOver: ofType("runner").length > 0 && ofType("runner-end").length === ofType("runner").length,
  };
}
