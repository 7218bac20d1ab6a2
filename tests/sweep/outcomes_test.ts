import assert from "node:assert/strict";
import { sdkAt } from "../../src/run/origins/sdk.ts";
import { test } from "../support/world.ts";
import { sweep } from "./support.ts";

test("a failure gets advice only where a retry was safe, and a write is missed only if nothing took its place", async (t) => {
  const program = `
    await call("/read");
    await call("/unkeyed", post());
    await call("/keyed", post({ "idempotency-key": "k" }));
    await call("/swallowed", { method: "PUT" }).catch(() => {});
    await call("/mail", post()).catch(() => call("/queue", post()));`;
  const { code, outcomes } = await sweep(t, program, ["--faults", "error", "--depth", "1", "--jobs", "2"]);
  assert.deepEqual([code, outcomes], [3, {
    "POST /unkeyed error": "failed",
    "POST /keyed error": "not-retried",
    "PUT /swallowed error": "UNNOTICED",
    "POST /mail error": "survived",
    "GET /read error": "not-retried",
  }]);
});

test("the next test's identical call is not taken for a retry, but a real retry among them is found", async (t) => {
  const program = `
    for (let i = 0; i < 6; i++) await call("/shared").catch(() => process.exitCode = 1);
    for (let i = 0; i < 2; i++) await call("/gives-up", post()).catch(() => process.exitCode = 1);
    for (let i = 0; i < 2; i++) await retry(() => call("/retries", post()));`;
  const reads = await sweep(t, program, ["--faults", "rate-limit,outage", "--only", "GET /shared"]);
  assert.deepEqual(reads.outcomes, { "GET /shared rate-limit": "not-retried", "GET /shared outage": "failed" });
  assert.equal(reads.report.trials[0].headline, "GET /shared is not retried when it gets a 429.");
  const writes = await sweep(t, program, ["--faults", "cut", "--only", "/gives-up", "--only", "/retries"]);
  assert.deepEqual(writes.outcomes, { "POST /gives-up cut": "failed", "POST /retries cut": "FINDING" });
});

test("--only takes an endpoint's id too, and says which of them fit nothing", async (t) => {
  const program = `
    for (const query of ["query Cart { a }", "mutation Pay { a }"]) {
      for (const url of [process.env.CHAOS_URL, process.env.CHAOS_URL_BANK]) {
        await (await fetch(url + "/graphql", { method: "POST", body: JSON.stringify({ query }) })).text();
      }
    }`;
  const ids = ["POST /graphql Cart", "bank POST /graphql Pay"];
  const flags = ["--faults", "outage", ...[...ids, "/typo"].flatMap((id) => ["--only", id])];
  const { report } = await sweep(t, program, flags, { config: { services: { bank: (await t.upstream()).url } } });
  assert.deepEqual(report.endpoints.map(({ id }) => id), ids);
  assert.deepEqual(report.notes, ["--only /typo fits none of the command's endpoints."]);
});

test("a fault lands on its own endpoint, beside a fixed path, a HEAD and another operation", async (t) => {
  const program = `
    const ask = (query) => call("/graphql", { method: "POST", body: JSON.stringify({ query }) });
    await retry(() => call("/users/me"));
    await fetch(process.env.CHAOS_URL + "/users/7", { method: "HEAD" });
    await call("/users/slug-" + Math.random().toString(36).replace(/[^a-z]/g, "") + runs());
    await retry(() => ask("query Cart { a }"));
    await ask("query Prices { a }");`;
  const { outcomes, report } = await sweep(t, program, ["--faults", "cut"]);
  assert.deepEqual(outcomes, {
    "GET /users/me cut": "survived",
    "GET /users/:id cut": "not-retried",
    "POST /graphql Cart cut": "survived",
    "POST /graphql Prices cut": "not-retried",
  });
  assert.deepEqual(report.endpoints.at(-1), {
    id: "POST /graphql Prices",
    method: "POST",
    route: "/graphql",
    operation: "Prices",
    write: false,
  });
});

test("a fallback is swept on top of the fault that reveals it, to the depth that is asked for", async (t) => {
  const program = `await call("/a").catch(() => call("/b/x" + runs() + "x")).catch(() => call("/c"));`;
  const two = { "GET /a error": "survived", "GET /a error + GET /b/:id error": "survived" };
  assert.deepEqual((await sweep(t, program, ["--faults", "error"])).outcomes, two);
  const { outcomes } = await sweep(t, program, ["--faults", "error", "--depth", "3"]);
  assert.deepEqual(outcomes, { ...two, "GET /a error + GET /b/:id error + GET /c error": "not-retried" });
});

test("a gateway's page that is parsed as JSON is a crash even with no probe, and a failure that names the status is not", async (t) => {
  const program = `await call("/careful"); await (await fetch(process.env.CHAOS_URL + "/careless")).json();`;
  const { code, bugs, report } = await sweep(t, program, ["--faults", "outage"]);
  assert.deepEqual([code, bugs], [3, ["crash GET /careless"]]);
  assert.match(report.bugs[0].headline, /has an error page parsed as JSON/);
});

test("a combination that goes wrong is shrunk to the faults that matter", async (t) => {
  const program = `
    const failed = {};
    for (const name of "abcd") failed[name] = await call("/" + name).then(() => false, () => true);
    if (failed.b && failed.d) await process.exit(1);`;
  const { code, outcomes } = await sweep(t, program, ["--faults", "error", "--random", "6", "--seed", "3"]);
  const problems = Object.keys(outcomes).filter((id) => outcomes[id] !== "survived");
  assert.deepEqual([code, problems], [0, ["GET /b error + GET /d error"]]);
  assert.ok(Object.keys(outcomes).length > 5);
});

test("a command that fails by itself is called flaky, whenever that shows", async (t) => {
  const failing = (when) =>
    sweep(t, `await retry(() => call("/a")); const n = runs(); if (${when}) await process.exit(1);`, [
      "--faults",
      "error,reset",
    ]);
  const atOnce = await failing("n === 2");
  assert.deepEqual([atOnce.code, /flaky by itself/.test(atOnce.output)], [2, true]);
  for (
    const [when, expected, exitCode = 0] of [
      ["n === 3", ["flaky", "survived"]],
      ["n >= 4", ["survived", "flaky"], 4],
      ["n >= 3 && n <= 5", ["flaky", "flaky"]],
    ]
  ) {
    const { code, outcomes, stdout } = await failing(when);
    assert.deepEqual([code, Object.values(outcomes), /flaky/.test(stdout)], [exitCode, expected, true], when);
  }
});

test("a fault that did not fire is shown as such, and never as a pass", async (t) => {
  const { code, outcomes, stdout } = await sweep(t, `if (runs() <= 2) await call("/a");`, ["--faults", "error"]);
  assert.deepEqual([code, outcomes], [2, { "GET /a error": "not-reached" }]);
  assert.match(stdout, /Nothing was tested in 1 trial \(1 missed\)/);
  const some = await sweep(t, `if (runs() <= 2) await call("/a"); await retry(() => call("/b"));`, [
    "--faults",
    "error",
  ]);
  assert.deepEqual([some.code, some.outcomes], [0, { "GET /a error": "not-reached", "GET /b error": "survived" }]);
});

test("what cannot be swept is told plainly", async (t) => {
  const lane =
    `await fetch(process.env.CHAOS_URL + "/_chaos/lanes/a", { method: "PUT", body: "{}", headers: json }); await call("/_chaos/via/a/x");`;
  const reload =
    `await fetch(process.env.CHAOS_URL + "/reload", { method: "POST", body: '{"target":"demo"}', headers: json });`;
  const dead = await t.upstream();
  await dead.stop();
  for (
    const [program, flags, code, says] of [
      [`console.log("boom"); await process.exit(4)`, [], 2, /fails with no fault: it exited with 4[^]*\| boom/],
      ["", [], 2, /sent nothing[^]*CHAOS_URL[^]*mock of the client or the SDK itself/],
      [`if (runs() === 1) await call("/a")`, [], 2, /caches its results/],
      [lane, [], 2, /All of the command's requests go through lanes/],
      [reload, [], 2, /reloads the proxy's rules/],
      [`await call("/a").catch(() => {})`, ["--target", dead.url], 2, /None of the command's requests reached/],
      [`await call("/a")`, ["--only", "/b"], 2, /leave nothing to try[^]*GET \/a/],
      [`${lane} await call("/a")`, ["--faults", "outage"], 0, /1 request went through lanes/],
    ]
  ) {
    const run = await sweep(t, `const json = { "content-type": "application/json" }; ${program}`, flags);
    assert.equal(run.code, code, run.output);
    assert.match(run.output, says);
  }
});

test("runs that collide under --jobs hide no problem", async (t) => {
  const program = `
    const n = runs();
    if (n === 3 || n === 4) await process.exit(1);
    await retry(() => call("/orders", post()));`;
  const { code, outcomes, report, output } = await sweep(t, program, ["--faults", "error,lost", "--jobs", "2"]);
  assert.deepEqual(
    [code, outcomes],
    [3, { "POST /orders error": "survived", "POST /orders lost-answer": "FINDING" }],
    output,
  );
  assert.match(report.notes.join(), /runs probably disturb each other/);
});

test("the bugs come last in the log, an unretried endpoint is one piece of advice, and a retry with a fresh id is a double write", async (t) => {
  const program = `
    await retry(() => call("/credits", { method: "POST", body: JSON.stringify({ at: crypto.randomUUID() }) }));
    await call("/products", { headers: { "user-agent": "Acme-SDK/2 (linux)" } });
    await call("/other").catch(() => call("/other"));`;
  const { stdout, report } = await sweep(t, program, ["--faults", "error,limit,lost"]);
  assert.match(
    stdout,
    /2 bugs in 9 trials \(1 piece of advice\).\n 1. POST \/credits is written twice.*\n 2. GET \/other is retried before.*\nReport/,
  );
  const [{ kind, trials }] = report.advice;
  assert.deepEqual([kind, trials.length, report.advice.length], ["not-retried", 3, 1]);
  assert.match(report.trials.find(({ id }) => id === trials[0]).details.join(), /The request came from Acme-SDK\/2/);
});

test("the project's own user agent is not taken for an SDK", async (t) => {
  const program = `test("gets", () => call("/a", { at: "shop/api.js:1", headers: { "user-agent": "Shop/1.0" } }));`;
  const { report } = await sweep(t, program, ["--faults", "error"]);
  assert.deepEqual([report.advice.length, /came from/.test(report.trials[0].details.join())], [1, false]);
});

test("hasty retries at three lines that call one SDK are one bug, and those through a plain client three", async (t) => {
  const program = `
    for (const library of ["@acme/api", "axios"]) {
      for (const name of "abc") {
        const at = ["node_modules/" + library + "/index.js:1", library.slice(-3) + "_" + name + ".js:1"];
        const get = () => call("/" + at[1][1] + name, { at });
        test(at[1], () => get().catch(get));
      }
    }`;
  const { report } = await sweep(t, program, ["--faults", "rate-limit"]);
  assert.deepEqual(report.bugs.map(({ site }) => site), ["api_a.js:1", "ios_a.js:1", "ios_b.js:1", "ios_c.js:1"]);
  assert.equal(report.bugs[0].id, "ignored-retry-after by @acme");
  assert.match(report.bugs[0].details.at(-1), /^The same goes for api_b.js:1, api_c.js:1. All call @acme,/);
});

test("three calls with no timeout on a session that an object holds are one bug, and three without it three", async (t) => {
  t.file("held.py", "r = self.session.get(a)\nr = self.session.post(b)\nself.session.get(c)\n");
  t.file("bare.py", "client.get(a)\nclient.get(b)\nclient.get(c)\n");
  const program = `
    for (const file of ["held", "bare"]) {
      for (const line of "123") test(file + line, () => call("/" + file + "/at" + line, { at: file + ".py:" + line, timeoutMs: null }));
    }`;
  const { report } = await sweep(t, program, ["--faults", "hang", "--timeout", "600ms", "--jobs", "6"]);
  assert.deepEqual(report.bugs.map(({ site }) => site), ["held.py:1", "bare.py:1", "bare.py:2", "bare.py:3"]);
  assert.equal(report.bugs[0].id, "hang by self.session in held.py");
  assert.match(report.bugs[0].details.at(-1), /^The same goes for held.py:2, held.py:3. All call self.session,/);
});

test("the same lines are one bug for two endpoints, and a decorator of several calls is not shown as a caller", async (t) => {
  t.file("app.py", "post(a)\n\npost(b)\n\nreturn func(*args)\n");
  const program = `
    for (const [path, line] of [["/a", 1], ["/b", 1], ["/c", 3]]) {
      test(path, () => retry(() => call(path, post({}, ["app.py:" + line, "app.py:5"]))));
    }`;
  const { report } = await sweep(t, program, ["--faults", "lost-answer"]);
  assert.deepEqual(report.bugs.map(({ source }) => source.map(({ site }) => site)), [["app.py:1"], ["app.py:3"]]);
});

test("an SDK is known by the folder of its package", () => {
  const files = {
    "/go/pkg/mod/github.com/!acme/go-shop/v80@v80.0.0/shop/shop.go": "github.com/Acme/go-shop",
    "/app/vendor/github.com/acme/shop/client.go": "github.com/acme/shop",
    "/usr/local/go/src/net/http/client.go": undefined,
    "C:\\venv\\Lib\\site-packages\\stripe\\_api.py": "stripe",
    "/venv/lib/python3.12/site-packages/requests/api.py": undefined,
    "/app/node_modules/.pnpm/openai@6/node_modules/openai/client.js": "openai",
    "/app/node_modules/@mswjs/interceptors/lib/fetch.js": undefined,
  };
  assert.deepEqual(Object.keys(files).map((file) => sdkAt({ file, line: 1 })), Object.values(files));
});

test("a query and a mutation of one name are two endpoints, and odd paths meet their faults", async (t) => {
  const program = `
    const ask = (query) => call("/graphql", { method: "POST", body: JSON.stringify({ query }) });
    await ask("mutation { cart }").catch(() => {});
    await retry(() => ask("query { cart }"));
    for (const path of ["/dist/", "/dist//", "//", "/a///", "/%zz", "/a{b}:c*"]) await retry(() => call(path));`;
  const { outcomes } = await sweep(t, program, ["--faults", "error"]);
  assert.deepEqual(outcomes, {
    "POST /graphql cart(write) error": "UNNOTICED",
    "POST /graphql cart error": "survived",
    "GET /dist/ error": "survived",
    "GET /dist// error": "survived",
    "GET // error": "survived",
    "GET /a/// error": "survived",
    "GET /%zz error": "survived",
    "GET /a{b}:c* error": "survived",
  });
});

test("a lost write that the app speaks of is only advice", async (t) => {
  const program = `await call("/audit", post()).catch((error) => console.log("audit failed:", error.message));`;
  const { code, outcomes } = await sweep(t, program, ["--faults", "error"]);
  assert.deepEqual([code, outcomes], [0, { "POST /audit error": "lost-write" }]);
});

test("advice fails only a strict sweep, as do trials that a budget left", async (t) => {
  const codeOf = async (program, ...flags) => (await sweep(t, program, ["--faults", "error,reset", ...flags])).code;
  const [unretried, careful] = [`await call("/a");`, `await retry(() => call("/a"));`];
  assert.deepEqual([
    await codeOf(unretried),
    await codeOf(unretried, "--strict"),
    await codeOf(unretried, "--strict", "--accept-no-retry"),
    await codeOf(careful, "--strict"),
    await codeOf(careful, "--strict", "--budget", "1ms"),
  ], [0, 4, 0, 0, 4]);
});
