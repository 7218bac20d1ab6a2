import assert from "node:assert/strict";
import { ALONE, Scheduler } from "../../src/sweep/trials/scheduler.ts";
import { sleep, until } from "../support/clients.ts";
import { test } from "../support/world.ts";
import { sweep } from "./support.ts";

/** Jobs that run until they are told to end. `running` gives their names, once the scheduler has had its turn. */
function jobsOn(limits) {
  const [scheduler, open] = [new Scheduler(limits), new Map()];
  return {
    open,
    add: (name, claim, priority = 0) =>
      scheduler.run(
        { shared: [], exclusive: [], ...claim },
        priority,
        (turn) => new Promise((end) => open.set(name, { turn, end })),
      ),
    async running(...ending) {
      for (const name of ending) (open.get(name).end(), open.delete(name));
      await sleep(0);
      await sleep(5);
      return [...open.keys()].join("");
    },
  };
}

test("readers share a server, a writer waits for them and keeps its place, and one that runs alone waits for all", async () => {
  const { add, running } = jobsOn({ runs: 9, busy: 9 });
  const [reads, writes] = [{ shared: ["db"] }, { exclusive: ["db"] }];
  [["a", reads], ["b", reads], ["w", writes], ["c", reads], ["x"], ["!", ALONE], ["y"]].forEach(([name, claim], i) =>
    add(name, claim, i)
  );
  const steps = [
    await running(),
    await running("a", "b"),
    await running("w"),
    await running("c", "x"),
    await running("!"),
    await running("y"),
  ];
  assert.deepEqual(steps, ["abx", "xw", "xc", "!", "y", ""]);
});

test("a run that only waits after its fault leaves its core to the next, up to the limit of runs", async () => {
  const { add, running, open } = jobsOn({ runs: 2, busy: 1 });
  for (const name of "abc") add(name);
  const fault = (name) => (open.get(name).turn.watcher.onFault(), open.get(name).turn.watcher.onActivity());
  await running();
  open.get("a").turn.watcher.onActivity();
  await sleep(150);
  assert.deepEqual([await running(), open.get("a").turn.isCrowded], ["a", false]);
  fault("a");
  await until(() => open.has("b"));
  fault("b");
  await sleep(150);
  assert.deepEqual([await running(), open.get("a").turn.isCrowded], ["ab", true]);
  assert.deepEqual([await running("a"), await running("b", "c")], ["bc", ""]);
});

const EACH = (call) => `for (const name of "abc") test(name, async () => { ${call}; });`;
const READ = `await retry(() => call("/" + name, { at: name + ".js:1" }))`;

test("trials overlap unless their tests write to one server or listen on one port", async (t) => {
  const mostAtOnce = async (body) => {
    const { code, shared } = await sweep(t, EACH(body), ["--faults", "error"]);
    assert.equal(code, 0);
    return shared.mostAtOnce;
  };
  // After its fault, each waits for long enough to let the next begin even on one core.
  const slowly = (init) =>
    `await call("/" + name, { at: name + ".js:1", ${init} }).catch(async () => (await sleep(400), call("/" + name, { at: name + ".js:1", ${init} })))`;
  assert.ok(await mostAtOnce(slowly("")) > 1);
  assert.equal(await mostAtOnce(slowly(`method: "PUT"`)), 1);
  assert.equal(await mostAtOnce(`emit("port", { port: 8080, listens: true }); ${slowly("")}`), 1);
});

test("every call meets one fault before any meets a second, and the slow faults come last", async (t) => {
  const program =
    `for (const name of "ab") test(name, () => call("/" + name, { at: name + ".js:1", timeoutMs: 1000 }).catch(() => {}));`;
  const { stdout } = await sweep(t, program, ["--faults", "hang,rate-limit,reset,error", "--jobs", "1"]);
  const order = ["error", "reset", "rate-limit", "hang"].flatMap((fault) => [`a ${fault}`, `b ${fault}`]);
  assert.deepEqual(stdout.match(/(?<=\] GET \/)[^:]*/g), order);
});

test("a sweep that is stopped while trials run side by side keeps the results that it has", async (t) => {
  const stop = new AbortController();
  const program = EACH(`await call("/" + name, { at: name + ".js:1", timeoutMs: null })`);
  const onPrint = (text) => text.startsWith("[3/6") && stop.abort("SIGINT");
  const { code, outcomes, report } = await sweep(t, program, ["--faults", "error,hang", "--jobs", "6"], {
    signal: stop.signal,
    onPrint,
  });
  assert.deepEqual([code, Object.values(outcomes), report.notTried.length], [130, Array(3).fill("not-retried"), 3]);
});

test("once the budget is spent, nothing is run again alone, and a doubt blames nobody", async (t) => {
  const program = EACH(`${READ}; if (runs() > 5) { await sleep(4000); throw new Error("late"); }`);
  const { code, report, shared } = await sweep(t, program, ["--faults", "error", "--jobs", "3", "--budget", "4s"]);
  assert.deepEqual([code, report.advice, report.trials.filter(({ outcome }) => outcome !== "flaky")], [0, [], []]);
  assert.ok(shared.runs.length <= 8, `${shared.runs.length} runs`);
});

test("a test that fails beside others for a reason that no probe sees is run alone", async (t) => {
  const program = EACH(`
    const others = () => shared.runs.filter(({ isOver }) => !isOver).length - 1;
    await sleep(100);
    const isLocked = others() > 0;
    ${READ};
    if (isLocked) throw new Error("the file is locked")`);
  const { code, outcomes, report } = await sweep(t, program, ["--faults", "error"]);
  assert.deepEqual([code, Object.values(outcomes), report.notSwept], [0, Array(3).fill("survived"), []]);
});

test("a hang that has been borne out alone is not run again for each call that shows it", async (t) => {
  const program = EACH(`await call("/" + name, { at: "api.js:1" }).catch(() => new Promise(() => {}))`);
  const { report, shared } = await sweep(t, program, ["--faults", "error", "--jobs", "3", "--timeout", "300ms"]);
  assert.deepEqual(report.bugs.map(({ kind, trials }) => [kind, trials.length]), [["hang", 3]]);
  // Two clean runs, each test alone, the three trials, two more of one of them, and its test's last check.
  assert.ok(shared.runs.length <= 11, `${shared.runs.length} runs`);
});
