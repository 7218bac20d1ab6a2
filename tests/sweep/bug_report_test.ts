// What a report tells of one bug, to a reader who did not run the sweep.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync } from "node:fs";
import { EXPLANATIONS } from "../../src/sweep/explanations.ts";
import { cleanConfig } from "../../src/sweep/plan/trial_config.ts";
import { ReportFolder } from "../../src/sweep/reporters/folder.ts";
import { LiveReporter } from "../../src/sweep/reporters/live.ts";
import { sarifReport } from "../../src/sweep/reporters/sarif.ts";
import { errorsAmong } from "../../src/sweep/runners/output.ts";
import { redactCode } from "../../src/sweep/secrets.ts";
import { Sources } from "../../src/sweep/sources.ts";
import { read } from "../support/markdown.ts";
import { test } from "../support/world.ts";
import { reportFile, sweep } from "./support.ts";

const PAYS = `test("pays", () => retry(() => call("/pay", post({}, "pay.js:4"))));`;

test("a bug comes first, with its source marked and its calls with and without the fault, in the same words everywhere", async (t) => {
  t.file(
    "pay.js",
    '// Pays.\r\n\r\n\tconst password = "hunter2";\r\n\tawait fetch("<b>" + password);\r\n\tdone();\r\n\r\nother();',
  );
  const { stdout, report } = await sweep(t, PAYS, ["--faults", "lost-answer"]);
  const [{ source, headline, effect, fix }] = report.bugs;
  const lines = ['const password = "[redacted]";', 'await fetch("<b>" + password);', "done();"];
  assert.deepEqual(source, [{ site: "pay.js:4", start: 3, lines }]);
  assert.match(
    stdout,
    /--- Bug 1[^]*\n> 4 \| await fetch[^]*With no fault:\n.*POST \/pay: 200\nUnder the fault:\n.*closed[^]*\nPOST \/pay +FOUND/,
  );
  const [page, summary] = [reportFile(t, "index.html"), reportFile(t, "summary.md")];
  assert.match(page, /<mark data-line="4">await fetch\(&quot;&lt;b&gt;[^]*With no fault[^]*Under the fault[^]*<table/);
  assert.match(summary, /\n {7}> 4 \| await fetch/);
  assert.ok(page.includes(`<time datetime="${report.date}">`));
  for (const text of [stdout, page, summary, reportFile(t, "report.sarif")]) {
    for (const words of [headline, effect, fix]) assert.ok(text.replace(/\s+/g, " ").includes(words), words);
  }
});

test("each bug and advice leads to its kind's entry in the manual, which the report itself holds", async (t) => {
  const program = `${PAYS} test("lists", () => call("/a", { at: "list.js:1" }));`;
  const { report } = await sweep(t, program, ["--faults", "lost-answer"]);
  const kinds = [...report.bugs, ...report.advice].map(({ kind }) => kind);
  assert.deepEqual(kinds, ["duplicate-write", "not-retried"]);
  const page = reportFile(t, "index.html");
  const { rules } = JSON.parse(reportFile(t, "report.sarif")).runs[0].tool.driver;
  for (const [i, kind] of kinds.entries()) {
    const { example, fix } = EXPLANATIONS[kind];
    assert.ok(page.includes(`<a href="#${kind}">`), kind);
    const [section] = new RegExp(`<section id="${kind}">[^]*?</section>`).exec(page);
    for (const text of [section, rules[i].help.text]) assert.ok(text.includes(example) && text.includes(fix), text);
    assert.ok(read("docs/bugs.md").includes(`### ${kind}\n\n${rules[i].help.markdown}\n`), kind);
  }
});

test("a shared helper's caller is shown too, and so is the line of a crash", async (t) => {
  t.file("app.js", "helper\n\npay\n\nlist\n\ncrash");
  const program = `
    test("pays", () => retry(() => call("/pay", post({}, ["app.js:1", "app.js:3"]))));
    test("lists", () => inApp("app.js:7", async () => (await call("/a", { at: ["app.js:1", "app.js:5"] }).catch(() => {})).items));`;
  const { report } = await sweep(t, program, ["--faults", "lost-answer"]);
  assert.deepEqual(report.bugs.map(({ source }) => source.flatMap(({ lines }) => lines)), [["helper", "pay"], [
    "helper",
    "crash",
  ]]);
});

test("source keeps its code and loses its credentials, and a line that is gone has none", (t) => {
  const lines = {
    "token = fetch_token(url)": "token = fetch_token(url)",
    'get(url, headers={"Authorization": "Bearer abc"})': 'get(url, headers={"Authorization": "[redacted]"})',
    "Client('k1A2b3C4d5E6f7G8h9I0j1K2l3', 'eu')": "Client('[redacted]', 'eu')",
    'connect("postgres://me:pw@db/x")': 'connect("[redacted]")',
    "login() # password=swordfish": "login() # [redacted]",
  };
  assert.deepEqual(Object.keys(lines).map(redactCode), Object.values(lines));
  t.file("short.js", "one");
  const sources = new Sources(t.dir);
  assert.deepEqual(["short.js:9", "gone.js:1"].map((site) => sources.excerptAt(site)), [undefined, undefined]);
});

test("SARIF gives every result a location, from the top of the repository", async (t) => {
  mkdirSync(`${t.dir}/my api`);
  execFileSync("git", ["init", "-q"], { cwd: t.dir });
  const { report } = await sweep(t, PAYS, ["--faults", "lost-answer"], { root: `${t.dir}/my api` });
  const { results } = JSON.parse(sarifReport({ ...report, advice: [{ ...report.bugs[0], site: null }] })).runs[0];
  assert.deepEqual(results.map(({ locations }) => locations[0].physicalLocation.artifactLocation.uri), [
    "my%20api/pay.js",
    "my%20api/unknown-line",
  ]);
}, { needs: ["git"] });

test("an excerpt of the output has the errors, and no banner or frame", () => {
  const lines = [
    "===== FAILURES =====",
    'File "errors.py", line 3',
    "at fail (x.js:1)",
    "on error, retry",
    "KeyError: 'id'",
  ];
  assert.deepEqual([errorsAmong(lines, []), errorsAmong(lines.slice(0, -1), [])], [["KeyError: 'id'"], [
    "on error, retry",
  ]]);
});

test("a terminal gets a bar with the bugs so far, and each bug once", () => {
  let shown = "";
  const live = new LiveReporter({ write: (text) => shown += text, isTTY: true }, () => () => false);
  const sign = { kind: "hang", level: "bug", siteId: "a", sites: ["a.js:1"], headline: "It hangs." };
  live.planned(4);
  for (const signs of [[], [sign], [sign]]) live.done({ id: "GET /a hang", outcome: "hung", signs });
  assert.deepEqual(shown.match(/Found.*\n/g), ["Found: a.js:1: It hangs.\n"]);
  assert.match(shown, /█{18}░{6} 3\/4, about .* left, 1 bug so far$/);
});

test("a proxy's password stays out of a trial's config", (t) => {
  const [folder, trial] = [new ReportFolder(`${t.dir}/chaos-report`), { id: "GET /a error" }];
  folder.keep(trial, cleanConfig({ upstream: { proxy: "http://me:hunter2@proxy.test:3128" } }), "");
  assert.match(reportFile(t, folder.pathsOf(trial).config), /proxy: http:\/\/me:\[redacted\]@proxy.test:3128 # put/);
});
