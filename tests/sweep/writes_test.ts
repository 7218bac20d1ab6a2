// Writes that are doubled, changed, lost or left half done, and those that only look so.
import assert from "node:assert/strict";
import { respond, standardReply } from "../support/upstreams.ts";
import { test } from "../support/world.ts";
import { sweep } from "./support.ts";

const APP = `
  const write = (path, body = {}, headers = {}, at = "app.js:1") =>
    call(path, { method: "POST", body: JSON.stringify(body), headers, at });
  const read = (path) => call(path, { at: "app.js:2" });`;

const swept = (t, program, faults, options) => sweep(t, APP + program, ["--faults", faults, "--depth", "1"], options);

test("a write is doubled whichever call met the fault, and whatever is fresh in it", async (t) => {
  const { bugs, report } = await swept(
    t,
    `
    test("checks out", () => retry(async () => {
      const key = crypto.randomUUID();
      await retry(() => write("/charges", { ref: "r" + Math.random(), sentAt: new Date() }, { "idempotency-key": key }));
      await read("/receipt");
    }));`,
    "error,lost-answer",
  );
  assert.deepEqual([bugs, report.bugs[0].trials], [["duplicate-write app.js:1"], [
    "GET /receipt error",
    "GET /receipt lost-answer",
  ]]);
  assert.match(report.bugs[0].headline, /^POST \/charges is written twice when GET \/receipt meets "error"/);
  assert.match(report.bugs[0].details[0], /under different idempotency keys/);
});

test("one-way gets past an SDK's retries to the app's, and is not tried on a client that never retries", async (t) => {
  const { outcomes } = await swept(
    t,
    `
    const sdk = (key = crypto.randomUUID()) => retry(() => write("/charges", {}, { "idempotency-key": key }));
    test("pays", () => sdk().catch(() => sdk()));
    test("orders", () => write("/orders"));`,
    "lost-answer,one-way",
  );
  assert.deepEqual(outcomes, {
    "POST /charges lost-answer": "survived",
    "POST /charges one-way": "FINDING",
    "POST /orders lost-answer": "failed",
  });
});

test("a retry that was refused wrote nothing, also where its answer was lost", async (t) => {
  const names = new Set();
  const reply = (res, request) => {
    const isNew = names.size < names.add(String(request.body)).size;
    return respond({}, "{}", isNew ? 201 : 409)(res);
  };
  const { bugs, advice } = await swept(
    t,
    `
    test("creates", (name = crypto.randomUUID()) => retry(() => write("/topics", { name })));`,
    "lost-answer,one-way",
    { reply },
  );
  assert.deepEqual([bugs, advice], [[], ["false-failure app.js:1"]]);
});

test("another write to the same endpoint, one that was taken back, and one that the config waives are no doubles", async (t) => {
  const { bugs } = await swept(
    t,
    `
    test("notifies", async () => {
      await write("/messages", { text: "started" });
      await read("/a").catch((error) => write("/messages", { text: "stopped" }).then(() => { throw error; }));
    });
    test("starts over", () => retry(async () => {
      await write("/drafts");
      await read("/b").catch((error) => call("/drafts/1", { method: "DELETE", at: "app.js:3" }).then(() => { throw error; }));
    }));
    test("is waived", () => retry(() => write("/waived").then(() => read("/c"))));`,
    "error",
    {
      config: { verdict: { ignore: [{ kind: "duplicate-write", route: "POST /waived" }] } },
    },
  );
  assert.deepEqual(bugs, []);
});

test("an SDK's own retries are advice, once, and many callers of one line are one bug", async (t) => {
  const { bugs, report } = await swept(
    t,
    `
    for (const name of "ab") {
      test("sdk " + name, (attempt = 0) => retry(() =>
        write("/sdk/" + name, {}, { "user-agent": "Acme/1", "x-stainless-retry-count": attempt++ }, name + ".js:1")));
    }
    for (const name of "abc") test(name, () => retry(() => write("/own/" + name, {}, {}, "http.js:9")));`,
    "lost-answer",
  );
  assert.deepEqual([bugs, report.bugs[0].endpoints.length], [["duplicate-write http.js:9"], 3]);
  assert.deepEqual(report.advice.map(({ id, trials }) => [id, trials.length]), [[
    "duplicate-write (advice) by Acme",
    2,
  ]]);
});

test("a retry with no body or without its header is a bug, and one with only the failed items is not", async (t) => {
  const { report } = await swept(
    t,
    `
    const put = (path, body, headers, at) => call(path, { method: "PUT", body, headers, at });
    const token = { authorization: "Bearer abc" };
    test("a", () => put("/empty", "mug,3\\n", {}, "a.js:1").catch(() => put("/empty", "", {}, "a.js:1")));
    test("b", () => put("/bare", "x", token, "b.js:1").catch(() => put("/bare", "x", {}, "b.js:1")));
    test("c", () => put("/items", "[1,2,3,4,5]", {}, "c.js:1").catch(() => put("/items", "[5]", {}, "c.js:1")));`,
    "reset",
  );
  assert.deepEqual(report.bugs.map(({ kind, headline }) => `${kind}: ${headline}`), [
    "changed-retry: PUT /empty is retried with an empty body when its connection is reset.",
    "changed-retry: PUT /bare is retried without its authorization header when its connection is reset.",
  ]);
});

test("a write is lost whichever call met the fault, and a line in a log service does not take its place", async (t) => {
  const { report } = await swept(
    t,
    `
    test("restocks", () => read("/stock").then(() => write("/orders"), () => {}));
    test("buys", () => write("/sales", {}, {}, "buy.js:1").catch(() => write("/logs")));`,
    "error",
  );
  assert.deepEqual(report.bugs.map(({ kind, endpoints, trials }) => [kind, ...endpoints, ...trials]), [
    ["lost-write", "POST /sales", "POST /sales error"],
    ["lost-write", "POST /orders", "GET /stock error"],
  ]);
});

test("a lost write is advice if it is telemetry or was logged, and nothing in a test that expects an error", async (t) => {
  const reply = (res, request) =>
    request.url === "/refuses" ? respond({}, "{}", 400)(res) : standardReply(res, request);
  const { bugs, advice } = await swept(
    t,
    `
    test("tracks", () => write("/v1/events", {}, {}, "a.js:1").catch(() => {}));
    test("mails", () => write("/mail", {}, {}, "b.js:1").catch(() => emit("log", { message: "WARNING no mail" })));
    test("registers", () => write("/register", {}, {}, ["c.js:1", "metrics.js:4"]).catch(() => {}));
    test("says no", () => assert.rejects(write("/first").then(() => read("/refuses"))));
    test("throws on a bad reply", () => assert.rejects(write("/second").then(() => JSON.parse("{"))));`,
    "error",
    { reply },
  );
  assert.deepEqual([bugs, advice], [[], ["lost-write a.js:1", "lost-write b.js:1", "lost-write c.js:1"]]);
});

test("a step that stops between its writes gets advice, unless it takes the first back", async (t) => {
  const { advice } = await swept(
    t,
    `
    test("signs up", () => write("/customers").then(() => write("/workspaces", {}, {}, "app.js:5")));
    test("undoes", () => write("/teams", {}, {}, "b.js:1").then(() => write("/seats", {}, {}, "b.js:2").catch(async (error) => {
      await call("/teams/1", { method: "DELETE", at: "b.js:3" });
      throw error;
    })));
    test("follows a redirect", async () => {
      await fetch(process.env.CHAOS_URL + "/old", { method: "PATCH", redirect: "manual", at: "c.js:1" });
      await write("/new", {}, {}, "c.js:1");
    });`,
    "error",
    { reply: (res, request) => request.url === "/old" ? res.writeHead(301).end() : standardReply(res, request) },
  );
  assert.deepEqual(advice, ["partial-write app.js:1"]);
});

test("--check has to hold with no fault, and a trial that breaks it is a bug, even if it stays broken", async (t) => {
  const lock = `${t.dir}/lock`;
  const lockTo = (isHeld) => isHeld ? Deno.writeTextFileSync(lock, "") : Deno.removeSync(lock);
  const flags = ["--faults", "error", "--check", `test ! -e ${lock} || { echo it is locked; false; }`];
  const healing = `shared.lockTo(true); await call("/a"); await call("/b").catch(() => {}); shared.lockTo(false);`;
  const { bugs, report } = await sweep(t, healing, flags, { lockTo });
  assert.deepEqual([bugs, report.gaps], [["broken-check GET /a"], []]);
  assert.match(report.bugs[0].details[0], /It said: it is locked/);

  const lasting = await sweep(t, `await call("/a").catch(() => shared.lockTo(true)); await call("/b");`, flags, {
    lockTo,
  });
  assert.deepEqual(lasting.bugs, ["broken-check GET /a"]);
  assert.match(lasting.report.gaps[0], /--check stayed broken/);
  const never = await sweep(t, `await call("/a");`, flags);
  assert.deepEqual([never.code, /After a run with no fault, --check exited with 1/.test(never.output)], [2, true]);
});
