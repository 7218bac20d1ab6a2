import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync } from "node:fs";
import { Changes } from "../../src/sweep/plan/changes.ts";
import { test } from "../support/world.ts";
import { sweep } from "./support.ts";

test("--since sweeps the calls whose lines or tests have changed on this branch, committed or not", async (t) => {
  const git = (...args) =>
    execFileSync("git", ["-c", "user.name=t", "-c", "user.email=t@t.test", ...args], { cwd: t.dir, stdio: "pipe" });
  const commit = (...files) => {
    for (const file of files) t.file(file, `// ${crypto.randomUUID()}`);
    git("add", ...files);
    git("commit", "-m", "edit");
  };
  const program =
    `for (const name of "abcde") test(name, () => retry(() => call("/" + name, { at: name + ".js:1" })), name + ".test.js");`;
  const sweptSince = async (ref) => {
    const { code, report } = await sweep(t, program, ["--faults", "error", "--since", ref]);
    return [code, report.trials.map(({ id }) => id[5]).join("")];
  };
  git("init", "-b", "main");
  commit(...[..."abcde"].flatMap((name) => [`${name}.js`, `${name}.test.js`]));
  assert.deepEqual(await sweptSince("main"), [0, ""]);
  git("branch", "topic");
  commit("e.js");
  git("checkout", "topic");
  commit("a.js");
  t.file("c.test.js", "// not committed");
  assert.deepEqual(await sweptSince("main"), [0, "ac"]);
}, { needs: ["git"] });

test("a file also reaches what it imports, its package, its conftest.py and any list of packages", (t) => {
  mkdirSync(`${t.dir}/pkg`);
  t.file("app.py", "from shop.parsing import read\n# prices are elsewhere\n");
  t.file("app.ts", `import {\n  a,\n} from "./lib/index.ts";\n`);
  t.file("pkg/a.go", `import (\n\t"example.test/shop/retry"\n)\n`);
  const reaches = (file, changed) => new Changes(t.dir, [changed]).reach([file]);
  const pairs = [
    ["app.py", "shop/parsing.py"],
    ["app.py", "conftest.py"],
    ["app.py", "requirements-dev.txt"],
    ["app.ts", "lib/index.ts"],
    ["pkg/a.go", "pkg/b.go"],
    ["pkg/a.go", "retry/loop.go"],
  ];
  for (const pair of pairs) assert.ok(reaches(...pair), String(pair));
  for (const pair of [["app.py", "prices.py"], ["app.py", "parsing.md"], ["pkg/a.go", "other/b.go"]]) {
    assert.ok(!reaches(...pair), String(pair));
  }
  assert.ok(new Changes(t.dir, ["README.md"]).reach([]));
});
