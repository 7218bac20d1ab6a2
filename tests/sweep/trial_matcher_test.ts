import assert from "node:assert/strict";
import { test } from "../support/world.ts";
import { sweep } from "./support.ts";

const GRAPHQL = `
  const q = (name) => ({ query: "query " + name + " { a }" });
  const ask = (body) => call("/graphql", { method: "POST", body: JSON.stringify(body),
    headers: { "content-type": "application/json", "idempotency-key": "k" } });`;

test("a fault passes over the batch that holds its operation, and over operations when it has none", async (t) => {
  const program = `${GRAPHQL}
    await retry(() => ask([q("Cart"), q("Me")]));
    await ask(q("Me"));
    await ask({ id: "abc" });`;
  assert.deepEqual((await sweep(t, program, ["--faults", "error,outage"])).outcomes, {
    "POST /graphql error": "not-retried",
    "POST /graphql outage": "failed",
    "POST /graphql Cart,Me error": "survived",
    "POST /graphql Cart,Me outage": "failed",
    "POST /graphql Me error": "not-retried",
    "POST /graphql Me outage": "failed",
  });
});

test("a fault lands on its own path, where routes overlap or are the same but for their spelling", async (t) => {
  const program = `
    await retry(() => call("/users/me"));
    await call("/users/7");
    await retry(() => call("/tags/a%41"));
    await call("/tags/aA");`;
  assert.deepEqual((await sweep(t, program, ["--faults", "error"])).outcomes, {
    "GET /users/me error": "survived",
    "GET /users/:id error": "not-retried",
    "GET /tags/a%41 error": "survived",
    "GET /tags/aA error": "not-retried",
  });
});

test("a fault that another endpoint took is not reached, whether the command then passes or fails", async (t) => {
  for (const attempt of ["retry(batch)", "batch()"]) {
    const program = `${GRAPHQL}
      const batch = () => ask([q("Cart"), q("Me")]);
      if (runs() > 2) await ${attempt};
      await ask(q("Me"));
      await retry(batch);`;
    const { outcomes, stdout } = await sweep(t, program, ["--faults", "error"]);
    assert.equal(outcomes["POST /graphql Me error"], "not-reached");
    assert.doesNotMatch(stdout, /flaky/);
  }
});

test("an id that does not look like one still counts for its endpoint", async (t) => {
  const program = `const id = runs() > 2 ? "abc" : 7; await call("/users/" + id);`;
  assert.deepEqual((await sweep(t, program, ["--faults", "error", "--depth", "1"])).outcomes, {
    "GET /users/:id error": "not-retried",
  });
});

test("--calls faults an endpoint's later calls, and a sweep without it says when they matter", async (t) => {
  const program = `
    const isBanned = (id) => call("/bans/" + id).then(() => id === 2, () => false);
    for (const id of [1, 1, 2, 3]) if (await isBanned(id) !== (id === 2)) await process.exit(1);`;
  const first = await sweep(t, program, ["--faults", "error,outage"]);
  assert.deepEqual([first.code, first.report.notes.length], [0, 1]);
  assert.match(first.report.notes[0], /^GET \/bans\/:id .* 3 calls .* --calls /);

  const known = t.file("known.txt", "GET /bans/:id Error@3\n");
  const flags = ["--faults", "error,outage", "--calls", "3", "--accept", known];
  const { outcomes, report, stdout } = await sweep(t, program, flags);
  assert.deepEqual(outcomes, {
    "GET /bans/:id error": "survived",
    "GET /bans/:id outage": "failed",
    "GET /bans/:id error@2": "not-retried",
    "GET /bans/:id error@3": "survived",
  });
  assert.deepEqual(report.trials[2].faults, [{ endpoint: "GET /bans/:id", fault: "error", call: 2 }]);
  assert.deepEqual(report.notes, [`GET /bans/:id error@3 shows nothing any more, and can leave ${known}.`]);
  assert.match(stdout, /GET \/bans\/:id \(call 2\) +failed -\n/);
  assert.match(report.trials[2].timeline[0].request, /GET \/bans\/2/);
});

test("--group makes one endpoint of a route's paths, and a sweep suggests it", async (t) => {
  const program = `
    await retry(() => call("/stock/mug"));
    for (const path of ["/stock/cup", "/files/a/b.txt", "/files/c.txt", "/tags/red", "/tags/blue"]) await call(path);`;
  const groups = ["/stock/{sku}", "GET /files/*key", "PUT /tags/:tag"].flatMap((route) => ["--group", route]);
  const { outcomes, report, stdout } = await sweep(t, program, ["--faults", "outage", ...groups]);
  assert.deepEqual(outcomes, {
    "GET /stock/:id outage": "failed",
    "GET /files/*id outage": "failed",
    "GET /tags/red outage": "failed",
    "GET /tags/blue outage": "failed",
  });
  assert.deepEqual(stdout.match(/^If .*/gm), [
    "If red and blue are ids, --group 'GET /tags/:id' makes them one endpoint.",
  ]);
  assert.deepEqual(report.notes, ["--group PUT /tags/:tag fits none of the command's endpoints."]);
});

test("--group is not suggested for words that different lines ask for", async (t) => {
  const program = `
    test("a", async () => {
      for (const tag of ["red", "blue"]) await call("/tags/" + tag, { at: "app.js:1" });
      await call("/user/orgs", { at: "app.js:2" });
      await call("/user/repos", { at: "app.js:3" });
    });`;
  const { stdout } = await sweep(t, program, ["--faults", "outage"]);
  assert.deepEqual(stdout.match(/'GET .*'/g), ["'GET /tags/:id'"]);
});

test("a combination is not survived unless all its faults fired", async (t) => {
  const program = `await call("/a").then(() => call("/b")).catch(() => {});`;
  const { outcomes } = await sweep(t, program, ["--faults", "error", "--random", "1"]);
  assert.equal(outcomes["GET /a error + GET /b error"], "not-reached");
});
