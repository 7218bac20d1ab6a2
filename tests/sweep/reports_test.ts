import assert from "node:assert/strict";
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { reportSchema } from "../../src/sweep/report_schema.ts";
import { launch } from "../support/processes.ts";
import { test } from "../support/world.ts";
import { reportFile, sweep, sweepProcess } from "./support.ts";

test("a bug explains itself within 80 columns, its replay works, and the files hold text and no credential", async (t) => {
  const program = `
    console.log("\\x1b[31m<script>alert(1)</script> sk-hunter2 password=swordfish " + process.env.MY_TOKEN);
    await retry(() => call("/a/very/long/path/that/leaves/no/room/for/its/cells?q=<b>&token=opensesame", post({ authorization: "Bearer sk-hunter2" })));`;
  const { code, stdout, report } = await sweepProcess(t, program, ["--faults", "error,cut"], {
    env: { MY_TOKEN: "from-the-env" },
  });
  assert.equal(code, 3, stdout);
  assert.deepEqual(reportSchema.parse(report), report);
  const shown = stdout.slice(stdout.indexOf("\n\n"));
  assert.match(
    shown,
    /is written twice when[^]*0 ms +POST[^]*last lines:\n +\| <script>[^]*Fix: Make one[^]*1 bug in 2 trials/,
  );
  const replay = /Replay with:\n +(.*)/.exec(stdout)[1];
  assert.deepEqual(
    shown.split("\n").filter((line) => line.length > 80 && !line.includes(replay) && !/\?q=|^Its id/.test(line)),
    [],
  );
  const again = await launch(t, ["sh", "-c", replay], { cwd: "/" }).exited;
  assert.deepEqual([again.code, /duplicate-write/.test(again.stdout)], [3, true], again.output);

  const files = [
    "index.html",
    "junit.xml",
    "report.json",
    "report.sarif",
    "summary.md",
    ...report.trials.flatMap(({ config, log }) => [config, log]),
  ];
  assert.doesNotMatch(
    stdout + files.map((name) => reportFile(t, name)).join(),
    /hunter2|swordfish|opensesame|from-the-env|\[31m/,
  );
  assert.doesNotMatch(reportFile(t, "index.html") + reportFile(t, "junit.xml"), /<script|<b>/);
  assert.match(reportFile(t, "index.html"), /&lt;script&gt;alert/);
  assert.match(reportFile(t, "junit.xml"), /tests="2" failures="1"/);
  const [{ ruleId, level, locations }] = JSON.parse(reportFile(t, "report.sarif")).runs[0].results;
  const { artifactLocation, region } = locations[0].physicalLocation;
  assert.deepEqual([ruleId, level, `${artifactLocation.uri}:${region.startLine}`], [
    "duplicate-write",
    "error",
    report.bugs[0].site,
  ]);
  assert.match(
    reportFile(t, "summary.md"),
    /^### chaos-edge sweep: 1 bug in 2 trials.\n\n1. \*\*duplicate-write at client.mjs/,
  );
});

test("an error that a runner's totals would push out of sight is shown", async (t) => {
  const program =
    `console.log("expected error 1" + runs()); await call("/a").catch((error) => (console.log(String(error)), process.exitCode = 1));
    console.log("total\\n".repeat(30));`;
  await sweep(t, program, ["--faults", "error"]);
  assert.match(reportFile(t, "index.html"), /only under the fault<\/h4>\s*<pre>Error: status 503<\/pre>[^]*<pre>total/);
});

test("an error that is among the last lines is shown once", async (t) => {
  const program = `await call("/a").catch((error) => (console.log(String(error)), process.exitCode = 1));`;
  await sweep(t, program, ["--faults", "error"]);
  assert.match(reportFile(t, "index.html"), /Error: status 503/);
  assert.doesNotMatch(reportFile(t, "index.html"), /only under the fault/);
});

test("the accept file is written, read as people edit it, and keeps what a narrower sweep did not try", async (t) => {
  const flags = ["--faults", "error", "--strict", "--accept", `${t.dir}/known.txt`];
  const known = () => readFileSync(`${t.dir}/known.txt`, "utf8");
  assert.equal((await sweep(t, `await call("/a");`, [...flags, "--update-accept"])).code, 0);
  assert.match(known(), /^#.*\nnot-retried GET \/a\n$/);

  t.file("known.txt", "\ufeff# Ours.\r\n\r\n  get  /a\terror  # ticket 7\r\nGET /b error\r\nGET /elsewhere hang\r\n");
  const program = `await call("/a"); await retry(() => call("/b")); await call("/c");`;
  const { code, outcomes, stdout } = await sweep(t, program, flags);
  assert.deepEqual([code, outcomes], [4, {
    "GET /a error": "failed",
    "GET /b error": "survived",
    "GET /c error": "not-retried",
  }]);
  assert.match(stdout, /GET \/b error shows nothing any\s+more[^]*, 1 accepted\)/);
  await sweep(t, program, [...flags, "--update-accept"]);
  assert.equal(known(), "# Ours.\n\nnot-retried GET /a  # ticket 7\nGET /elsewhere hang\nnot-retried GET /c\n");
});

test("a bug's id outlasts moved lines, hides no other kind or line, and goes only after a whole sweep", async (t) => {
  const file = `${t.dir}/known.txt`;
  const swept = (line, body, ...more) =>
    sweep(t, `const pay = (at = "pay.js:${line}") => call("/pay", post({}, at)); test("a", () => ${body});`, [
      "--accept",
      file,
      ...more,
    ]);
  const [lost, doubled] = [["--faults", "lost-answer"], "retry(() => pay())"];
  t.file("pay.js", "fetch(a);\nfetch(a);\n");
  await swept(1, doubled, ...lost, "--update-accept");
  const written = readFileSync(file, "utf8");
  assert.match(written, /\nduplicate-write POST \/pay in pay.js ~\w{6}\n$/);
  t.file("pay.js", "// Pays.\n\n  fetch(a);\nfetch(a);\n");
  assert.deepEqual([
    (await swept(3, doubled, ...lost)).bugs,
    (await swept(4, doubled, ...lost)).bugs,
    (await swept(3, `inApp("pay.js:1", async () => (await pay().catch(() => {})).method)`, ...lost)).bugs,
  ], [[], ["duplicate-write pay.js:4"], ["crash pay.js:3"]]);
  await swept(3, "pay()", ...lost, "--update-accept");
  assert.equal(readFileSync(file, "utf8"), written);
  await swept(3, "pay()", "--update-accept");
  assert.match(readFileSync(file, "utf8"), /^#.*\n$/);
});

test("a bad flag, accept file or report folder is refused before anything runs", async (t) => {
  t.file("typo.txt", "GET /a error\nGET /a lost-anser\n");
  t.file("kind.txt", "duplicate-wirte POST /a\n");
  t.file("index.html", "mine");
  const cases = [
    [["--faults", "eror"], /--faults: expected one of error, rate-limit/],
    [["--timeout", "30"], /--timeout: expected a time with its unit/],
    [["--only", "orders"], /--only: expected "PATH"/],
    [["--group", "/a?b"], /--group: a route ignores the query/],
    [["--calls", "0"], /--calls: expected a whole number from 1/],
    [["--update-accept"], /needs --accept FILE/],
    [["--accept", "none.txt"], /no file none.txt.*--update-accept/],
    [["--accept", "typo.txt"], /typo.txt:2: "lost-anser" is not a fault. Did you mean lost-answer\?/],
    [["--accept", "kind.txt"], /kind.txt:1: "duplicate-wirte" is not a kind of bug. Did you mean duplicate-write\?/],
    [["--check", "true", "--jobs", "2"], /--check .* takes no --jobs/],
    [["--report", "."], /its index.html is not a sweep's/],
    [["--report", "typo.txt"], /--report: cannot write to typo.txt/],
    [["--since", "main"], /--since: git cannot compare with main/],
    [["--jobs", "2", "--port", "1234"], /takes no fixed port/],
  ];
  await Promise.all(cases.map(async ([flags, says]) => {
    const { code, output } = await t.cli(["sweep", ...flags, "--", "touch", "ran"]);
    assert.deepEqual([code, says.test(output)], [1, true], output);
  }));
  assert.deepEqual(readdirSync(t.dir).sort(), ["index.html", "kind.txt", "typo.txt"]);
});

test("a budget tries writes first and lists the rest, and only an earlier sweep's own files are removed", async (t) => {
  mkdirSync(`${t.dir}/chaos-report/trials`, { recursive: true });
  writeFileSync(`${t.dir}/chaos-report/trials/mine.yaml`, "");
  await sweep(t, `await call("/old");`, ["--faults", "outage"]);
  const { code, report, stdout } = await sweep(t, `await call("/a"); await call("/b", post());`, [
    "--faults",
    "outage",
    "--budget",
    "1ms",
  ]);
  assert.deepEqual([code, report.trials.map(({ id }) => id), report.notTried], [0, ["POST /b outage"], [
    "GET /a outage",
  ]]);
  assert.match(stdout, /Not tried:\n +GET \/a outage[^]*\(1 not tried\)/);
  const { config, log } = report.trials[0];
  assert.deepEqual(readdirSync(`${t.dir}/chaos-report/trials`).sort().map((name) => `trials/${name}`), [
    "trials/mine.yaml",
    log,
    config,
  ]);
});

test("a narrower sweep keeps the other trials' replays", async (t) => {
  const program = `await call("/a"); await call("/users/1"); await call("/users/2");`;
  const whole = await sweep(t, program, ["--faults", "outage"]);
  const narrow = await sweep(t, program, ["--faults", "outage", "--only", "/users/2"]);
  assert.deepEqual([narrow.outcomes, narrow.report.notes], [{ "GET /users/:id outage": "failed" }, []]);
  assert.match(reportFile(t, whole.report.trials[0].config), /GET \/a outage/);
});

test("--accept-no-retry accepts a call that is given up, and nothing worse", async (t) => {
  const program = `
    await call("/once");
    await call("/hasty").catch(() => call("/hasty"));
    await call("/spoiled").catch(async () => (await sleep(2100), await call("/spoiled"), await process.exit(1)));`;
  const flags = [
    "--faults",
    "limit",
    "--accept-no-retry",
    "--strict",
    "--accept",
    `${t.dir}/known.txt`,
    "--update-accept",
  ];
  const { report, stdout } = await sweep(t, program, flags);
  assert.deepEqual(report.trials.map(({ accepted }) => accepted), [true, true, true]);
  assert.match(
    stdout,
    /GET \/once rate-limit: failed \(accepted\)\n.*finding \(bug.*\n.*failed \(advice: false-failure\)/,
  );
  assert.match(
    readFileSync(`${t.dir}/known.txt`, "utf8"),
    /^#.*\nignored-retry-after GET \/hasty\nfalse-failure GET \/spoiled\n$/,
  );
});

test("a token in a path reaches no file, name or id, whether or not a variable holds it", async (t) => {
  const [named, bare] = ["s3cretvalue99", "7412589630:AAHx_fake-Secret0123456789abcdefXYZ"];
  const program = `
    console.log("using ${bare}");
    test("sends with ${named}", async () => {
      for (const [i, path] of ["/bot${bare}/send", "/hooks/key-${named}"].entries()) {
        await retry(() => call(path, post({ authorization: "Bearer ${named}" }, "bot.js:" + (3 + i))));
      }
    });`;
  const flags = ["--faults", "lost-answer", "--accept", `${t.dir}/chaos-report/known.txt`, "--update-accept"];
  const { report, stdout } = await sweep(t, program, flags);
  assert.deepEqual(report.accepted.map(({ endpoints }) => endpoints), [["POST /:id/send"], ["POST /hooks/:id"]]);
  const files = readdirSync(`${t.dir}/chaos-report`, { recursive: true }).filter((name) => name !== "trials");
  assert.equal(files.length, 10);
  assert.doesNotMatch(stdout + files + files.map((name) => reportFile(t, name)), /s3cret|Secret0123/i);
});
