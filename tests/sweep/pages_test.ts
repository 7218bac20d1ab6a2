// How a browser test's pages are judged. The probe's side, in a real browser, is in tests/probes/pages.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "../support/world.ts";
import { reportFile, sweep } from "./support.ts";

/**
 * `screen(name, usual, failed)` is a test whose page makes one call through a shared helper, and then looks like one of the
 * two. The test fails with its call, unless `failed` says that it `passes`.
 */
const PRELUDE = `
const report = (test, { texts = [], alerts = [], states = [], errors = [], early = [], picture = "usual" }) => {
  const at = Date.now() + 1;
  const seen = (list, isAlert, at) => list.map((text) => ({ text, isAlert, at }));
  emit("page", {
    test,
    errors: errors.map((message) => ({ type: "TypeError", message, at, frames: framesAt("render.js:9") })),
    view: plan.watching && {
      ...{ at, skippedMs: 300000, longestQuietMs: 0, screenshot: btoa(picture) },
      texts: [...seen(["Shop", ...early], false, 0), ...seen(texts, false, at), ...seen(alerts, true, at)],
      states: states.map((state) => state.name ? state : { name: state }),
    },
  });
};
const screen = (name, usual, failed, act = (get) => get()) =>
  test(name, async () => {
    const id = "app.test.js > " + name;
    const get = (init) => call("/" + name, { at: ["api.js:3", name + ".js:5"], ...init, page: { test: id, inPage: true, ...init?.page } });
    const error = await act(get).then(() => undefined, (error) => error);
    report(id, error ? { picture: "tried", ...failed } : usual);
    assert.equal(!error || failed.passes ? "Tea" : "", "Tea");
  });
`;

async function sweepPages(t, screens, faults = "error", options) {
  const result = await sweep(t, PRELUDE + screens, ["--faults", faults], options);
  const wordsOf = (list) => list.map(({ headline }) => headline.replace(/,? when .*/, ""));
  return { ...result, bugs: wordsOf(result.report.bugs), advice: wordsOf(result.report.advice) };
}

test("a broken page is a bug of its own screen, whether or not its test notices", async (t) => {
  const { code, bugs, advice, report, outcomes, output } = await sweepPages(
    t,
    `screen("spinner", {}, { states: ['"Loading…"'] });
     screen("blank", {}, { states: ["blank"], passes: true });
     screen("thrown", {}, { errors: ["items is null"] });
     screen("honest", {}, { texts: ["Could not load your orders", "Retry"] });
     screen("foreign", {}, { alerts: ["Pas de commandes"] });
     screen("fallback", {}, { texts: ["Saved on Monday"], passes: true });`,
    "error,outage",
  );
  assert.deepEqual([code, bugs, advice], [3, [
    "GET /spinner leaves the page loading",
    "GET /blank leaves the page blank",
    "GET /thrown leaves the page with an uncaught error",
  ], []]);
  assert.deepEqual(report.bugs.map(({ trials }) => trials.length), [2, 2, 2]);
  assert.match(report.bugs[2].details[0], /at render\.js:9: TypeError: items is null/);
  const cells = ["blank", "honest", "fallback"].map((name) => outcomes[`GET /${name} error`]);
  assert.deepEqual(cells, ["BROKEN", "failed", "survived"]);
  assert.match(output, /BROKEN +a bug: the page broke/);

  const { details, screenshots } = report.trials.find(({ id }) => id === "GET /honest error");
  assert.match(details[0], /The page told its user: "Could not load your orders/);
  for (const [name, path] of Object.entries(screenshots)) {
    assert.equal(readFileSync(`${t.dir}/chaos-report/${path}`, "utf8"), name);
    assert.ok(reportFile(t, "index.html").includes(`<img src="${path}"`));
  }
});

test("what a page does with no fault too, or gets over by itself, is no bug", async (t) => {
  const { code, bugs, advice, report } = await sweepPages(
    t,
    `screen("bare", { states: ["blank"] }, { states: ["blank"], passes: true });
     screen("noisy", { errors: ["no ad 1"] }, { errors: ["no ad 2"], passes: true });
     screen("ticker", { states: ["a ring"] }, { states: ["a ring"], passes: true });
     screen("retries", {}, { texts: ["Wait"], states: [{ name: "a ring", goneAfterMs: 10000 }] });
     screen("slow", {}, { states: [{ name: "a ring", goneAfterMs: 120000 }] });
     screen("toast", {}, { alerts: ["No luck"], errors: ["rethrown"] });
     screen("mute", {}, {});`,
  );
  assert.deepEqual([code, bugs, advice], [0, [], [
    "GET /slow leaves the page loading for a long time",
    "GET /toast leaves the page with an uncaught error",
    "GET /mute fails with no word on the page",
  ]]);
  assert.match(report.trials[3].details[0], /stopped once its clock was put forward by 10 s/);
});

test("words of failure that are there anyway excuse no page", async (t) => {
  const { bugs } = await sweepPages(
    t,
    `screen("usual", { texts: ["3 failed jobs"] }, { texts: ["0 failed jobs"], states: ["a ring"] });
     screen("early", {}, { early: ["Report an error"], states: ["a ring"] });`,
  );
  assert.deepEqual(bugs, ["GET /usual leaves the page loading", "GET /early leaves the page loading"]);
});

test("a read that a page makes twice at once meets the fault both times", async (t) => {
  const twice = "(get) => Promise.allSettled([get(), get()]).then(([, last]) => last.value ?? Promise.reject(last))";
  const { bugs } = await sweepPages(t, `screen("strict", {}, { states: ["blank"] }, ${twice});`);
  assert.deepEqual(bugs, ["GET /strict leaves the page blank"]);
});

test("a write that fails is lost only if its page says nothing, and is written twice only by the page", async (t) => {
  const { bugs } = await sweepPages(
    t,
    `const write = { method: "POST", body: "{}" };
     screen("silent", {}, { passes: true }, (get) => get(write));
     screen("told", {}, { alerts: ["Not saved"], passes: true }, (get) => get(write));
     screen("late", {}, { alerts: ["Slow"] }, (get) => get(write).catch(() => get({ ...write, page: { hasFakeClock: true } })));
     screen("eager", {}, {}, (get) => retry(() => get(write)));`,
    "error,lost-answer",
  );
  assert.deepEqual(bugs, ["POST /eager is written twice", "POST /silent is dropped in silence"]);
});

test("a page is not blamed for a Retry-After that its API would not let it read", async (t) => {
  const { bugs, advice } = await sweepPages(
    t,
    `const hasty = (headers) => (get) => get({ headers }).catch(() => sleep(60).then(() => get({ headers })));
     screen("near", {}, {}, hasty({}));
     screen("far", {}, {}, hasty({ origin: "http://shop.test" }));`,
    "rate-limit",
  );
  assert.deepEqual([bugs, advice], [[], ["GET /near is retried before Retry-After allows"]]);
  const { trials } = JSON.parse(reportFile(t, "report.json"));
  assert.deepEqual(trials.map(({ outcome }) => outcome), ["finding", "survived"]);
});
