import assert from "node:assert/strict";
import { existsSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { go } from "../../../src/run/probes/go.ts";
import { patchLibrary } from "../../../src/run/probes/go/overlay/patch.ts";
import { launch } from "../../support/processes.ts";
import { test } from "../../support/world.ts";
import { marked, NEEDS_GO, probed, shopIn } from "./support.ts";

const GO_TEST = ["go", "test", "-parallel=2"];

const id = (name) => `shop_test.go > ${name}`;

const placesIn = (root, frames) =>
  frames.filter(({ file }) => file.startsWith(root)).map(({ file, line }) => ({ file, line }));

function assertCalls(root, { of, calls, events, questions }) {
  const [inner] = calls("/table/two-words");
  assert.equal(inner.test, id("TestTable/two_words/inner"));
  assert.match(inner.url, /^http:\/\/127\.0\.0\.1:\d+\/table\/two-words\?q=a%20b$/);
  assert.deepEqual(placesIn(root, inner.frames)[0], marked(root, "shop.go", "get"));
  assert.ok(inner.localPort > 0);
  assert.deepEqual(questions[0], { host: "127.0.0.1", port: Number(new URL(inner.url).port), tls: false });
  assert.ok(questions.some(({ tls }) => tls));

  for (const name of ["a", "b"]) {
    const [{ test, frames }] = calls(`/parallel/${name}`);
    assert.equal(test, id(`TestParallel/${name}`));
    assert.deepEqual(
      placesIn(root, frames).find(({ file }) => !file.endsWith("lib.go")),
      marked(root, "shop.go", "background"),
    );
  }
  assert.equal(calls("/behind")[0].test, id("TestHandler/front"));
  assert.equal(calls("/fuzz/seed")[0].test, id("FuzzPath/seed#0"));
  assert.equal(calls("/example")[0].test, id("ExampleGet"));

  assert.equal(calls("/main")[0].test, undefined);
  const beforeCleanup = events.slice(0, events.indexOf(calls("/cleanup")[0]));
  assert.equal(
    beforeCleanup.findLast(({ type, test }) => type === "phase" && test === id("TestCleanup")).phase,
    "teardown",
  );

  const minutes = (name) => Math.ceil(calls(`/limit/${name}`)[0].timeoutMs / 60_000);
  assert.deepEqual(["client", "header", "context"].map(minutes), [60, 1, 10]);
  assert.deepEqual([inner.timeoutMs, calls("/limit/unknown")[0].timeoutMs], [null, undefined]);

  const [warm, first, second] = [...calls("/warm"), ...calls("/dropped")].map(({ localPort }) => localPort);
  assert.ok(first === warm && second > 0 && second !== first);
  const overHttp2 = [...calls("/h2/new"), ...calls("/h2/reused")].map(({ localPort }) => localPort);
  assert.ok(overHttp2.length === 2 && overHttp2[0] > 0 && overHttp2[0] === overHttp2[1]);

  const [refused] = calls("/refused");
  const port = Number(new URL(refused.url).port);
  assert.equal(refused.localPort, undefined);
  assert.deepEqual(of("port").map((event) => [event.port, event.listens]), [[port, true], [port, false]]);

  assert.deepEqual(of("unswept").map(({ what, why }) => [new URL(what.slice(4)).pathname, why.split(" ")[0]]), [[
    "/mock",
    "shop.mock",
  ]]);
  const { pid } = calls("/child")[0];
  assert.equal(of("process").find((event) => event.pid === pid).parent, inner.pid);
  assert.ok(!of("test-start").some((event) => event.pid === pid));
}

function assertResults(root, { of, results, output }) {
  const start = of("test-start").find(({ test }) => test === id("TestTable/users/1"));
  assert.deepEqual([start.file, start.parent], [join(root, "shop_test.go"), id("TestTable")]);
  assert.equal(of("test-start").length, of("test-end").length);
  const broken = (name) => `broken/broken_test.go > ${name}`;
  assert.deepEqual(Object.fromEntries(Object.entries(results).filter(([, result]) => result !== "passed")), {
    [id("TestSkipped")]: "skipped",
    ...Object.fromEntries(
      ["TestAssertion", "TestAssertion/sum", "TestError", "TestPanic", "TestPanic/index"].map((
        name,
      ) => [broken(name), "failed"]),
    ),
  });
  const errorOf = (name) => of("test-end").find(({ test }) => test === broken(name)).error;
  const site = (name) => marked(root, "broken/broken_test.go", name);

  const assertion = errorOf("TestAssertion/sum");
  assert.deepEqual([assertion.isAssertion, assertion.message], [true, "got 1, want 2\ngot 3, want 4"]);
  assert.deepEqual(placesIn(root, assertion.frames)[0], site("assertion"));
  assert.deepEqual(errorOf("TestAssertion"), assertion);
  assert.match(output, /broken_test.go:19: got 1, want 2/);

  const { isAssertion, message, causes } = errorOf("TestError");
  assert.deepEqual([isAssertion, message], [false, "no cart: reading it: unexpected EOF"]);
  assert.deepEqual(causes.map(({ message }) => message), ["reading it: unexpected EOF", "unexpected EOF"]);

  const panic = errorOf("TestPanic/index");
  assert.deepEqual([panic.type, panic.isAssertion, panic.causes[0].type], ["panic", false, "runtime.boundsError"]);
  assert.deepEqual(placesIn(root, panic.frames)[0], site("panic"));
}

async function assertWhole(t, root, flags, options) {
  const run = await probed(t, root, [...GO_TEST, ...flags, "./..."], options);
  assert.match(run.output, /^ok +\texample.test\/shop\t/m);
  assert.deepEqual([run.notes, run.of("note")], [[], []]);
  assertCalls(root, run);
  assertResults(root, run);
}

test(
  "go test reports its tests, their failures, and each call's test, line and limit",
  (t) => assertWhole(t, shopIn(t), []),
  NEEDS_GO,
);

test("only the plan's tests run, and the shortcut runs them with no go command", async (t) => {
  const root = shopIn(t);
  const planOf = (...names) => ({ tests: names.map((name) => ({ id: id(name), file: join(root, "shop_test.go") })) });
  const selected = await probed(t, root, [...GO_TEST, "-v", "./..."], { plan: planOf("TestTable/users", "TestChild") });
  assert.equal(selected.code, 0, selected.output);
  assert.deepEqual(
    Object.keys(selected.results),
    ["TestTable/users/inner", "TestTable/users", "TestTable", "TestChild"].map(id),
  );
  assert.equal(selected.calls("/child").length, 1);
  assert.doesNotMatch(selected.output, /quiet's TestMain/);

  const whole = await probed(t, root, [...GO_TEST, "-json", "-coverprofile", join(t.dir, "cover"), ".", "./quiet"]);
  const shortcuts = whole.of("runner").flatMap(({ shortcut }) => shortcut ?? []);
  assert.deepEqual(shortcuts.map(({ cwd }) => cwd), [root]);
  assert.equal(whole.calls("/lifted/false").length, 1);
  const [{ argv, cwd, env }] = shortcuts;
  const plan = { ...planOf("TestDeadline", "ExampleGet", "FuzzPath/seed#0"), liftLimits: true };
  const again = await probed(t, root, argv, { cwd, env, plan });
  assert.equal(again.code, 0, again.output);
  assert.deepEqual(Object.keys(again.results), ["TestDeadline", "FuzzPath/seed#0", "FuzzPath", "ExampleGet"].map(id));
  assert.equal(again.calls("/lifted/true").length, 1);
}, NEEDS_GO);

test("the user's flags and overlay stay, and a later run compiles nothing", async (t) => {
  const root = shopIn(t);
  const added = t.file("added.go", 'package quiet\nimport "testing"\nfunc TestAdded(t *testing.T) {}\n');
  writeFileSync(join(root, "own.json"), JSON.stringify({ Replace: { "quiet/added_test.go": added } }));
  const env = { GOFLAGS: "", GOENV: t.file("go.env", "GOFLAGS=-overlay=own.json -vet=off '-run=^TestAdded$|a b'\n") };
  const run = await probed(t, root, ["go", "test", "./quiet"], { env });
  assert.deepEqual(run.results, { "quiet/added_test.go > TestAdded": "passed" }, run.output);
  const stale = await probed(t, root, ["go", "list", "-f", "{{.Stale}}", "testing"], { env });
  assert.equal(stale.output, "false\n");
  assert.deepEqual(go({ folder: t.dir, root }, { ...process.env, ...run.variables }), {}, "a probe inside a probe");
}, NEEDS_GO);

test("a project with no Go gets nothing, and one whose Go does not fit gets a note", async (t) => {
  const folder = join(t.dir, "probes");
  assert.deepEqual(go({ folder, root: t.dir, note: assert.fail }, process.env), {});
  assert.ok(!existsSync(folder));

  shopIn(t);
  assert.match(go({ folder, root: t.dir }, process.env).GOFLAGS, /-overlay=/, "a module below the root");
  assert.deepEqual(go({ folder, root: t.dir, note: assert.fail }, { PATH: t.dir }), {}, "with no go command");

  const library = join((await launch(t, ["go", "env", "GOROOT"]).exited).stdout.trim(), "src");
  const read = (path) => readFileSync(join(library, path), "utf8");
  const renamed = t.file("testing.go", read("testing/testing.go").replaceAll("tRunner", "testRunner"));
  const overlay = t.file(
    "renamed.json",
    JSON.stringify({ Replace: { [join(library, "testing/testing.go")]: renamed } }),
  );
  const notes = [];
  const env = { ...process.env, GOFLAGS: `-overlay=${overlay}` };
  assert.deepEqual(go({ folder, root: t.dir, note: (note) => notes.push(note) }, env), {});
  assert.match(notes.join(), /^Go's tests and calls are not seen.*testing\/testing.go has no place/);

  const run = await t.cli(["run", "--target", "demo", "--", "true"], { env: { GOFLAGS: env.GOFLAGS } });
  assert.match(run.output, /Go's tests and calls are not seen/);

  for (const [path, text] of patchLibrary(read)) {
    assert.equal(
      text.split("\n//line /chaos")[0].split("\n").length,
      read(path).split("\n").length,
      `${path} keeps its lines`,
    );
  }
}, NEEDS_GO);

// Each of these compiles the standard library once more, which takes half a minute where it is not yet in Go's cache.
const TOOLCHAINS = process.env.CHAOS_TEST_GO_TOOLCHAINS?.split(" ") ?? [];

for (const GOTOOLCHAIN of TOOLCHAINS) {
  test(
    `${GOTOOLCHAIN} is probed from the module cache, vendored, under a link, with -race, -cover and -trimpath`,
    async (t) => {
      const [root, link] = [shopIn(t), join(t.dir, "link")];
      assert.equal((await launch(t, ["go", "mod", "vendor"], { cwd: root }).exited).code, 0);
      symlinkSync(root, link);
      await assertWhole(t, root, ["-race", "-cover", "-trimpath"], { cwd: link, env: { GOTOOLCHAIN, PWD: link } });
    },
    NEEDS_GO,
  );
}
