import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { GENERATED_PAGES, GENERATED_SECTION, regenerated, REPORT_SCHEMA } from "../../scripts/generate_docs.ts";
import { parseCommandLine } from "../../src/cli/flags.ts";
import { readConfig } from "../../src/rules/config/read.ts";
import { allFaults } from "../../src/rules/faults/list.ts";
import { openSocket, until } from "../support/clients.ts";
import { assertShown } from "../support/guides.ts";
import { blocks, commands, exampleFiles, fences, GUIDES, PAGES, read } from "../support/markdown.ts";
import { launch, ROOT } from "../support/processes.ts";
import { test } from "../support/world.ts";

test("the generated parts are up to date (deno task docs)", () => {
  for (const page of GENERATED_PAGES) assert.equal(readFileSync(page, "utf8"), regenerated(readFileSync(page, "utf8")));
  assert.equal(readFileSync(REPORT_SCHEMA.path, "utf8"), REPORT_SCHEMA.text);
});

test("the manual has at most 24,000 words, outside its generated parts", () => {
  const words = PAGES.map((page) => read(page).replace(GENERATED_SECTION, "")).join("\n").match(/\S+/g).length;
  assert.ok(words <= 24_000, `it has ${words}: cut as much as you add`);
});

test("every config is valid, every example is shown as it is kept, and every link leads somewhere", () => {
  for (const page of PAGES) {
    for (const text of blocks(page, "yaml")) readConfig(text);
    for (const [, path, anchor] of read(page).matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g)) {
      const target = path ? join(dirname(page), path) : page;
      assert.ok(existsSync(ROOT + target), `${page} links to ${target}`);
      if (!anchor) continue;
      const anchors = [...read(target).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
        title.toLowerCase().replace(/[^\w -]/g, "").replaceAll(" ", "-")
      );
      assert.ok(anchors.includes(anchor), `${page} links to ${target}#${anchor}`);
    }
  }
  for (const name of ["deno_test.ts", "node.test.mjs"]) {
    assert.ok(read("docs/testing.md").includes(read(`docs/examples/${name}`)), name);
  }
  assert.equal(blocks("docs/double-charge.md", "yaml")[0], read("docs/examples/lost-answer.yaml"));
});

test("each guide is in the README, and shows its example's code as it is kept", () => {
  for (const page of GUIDES) {
    assert.ok(read("README.md").includes(`(${page})`), page);
    const name = basename(page, ".md");
    const files = exampleFiles(name).map((file) => read(`docs/examples/${name}/${file}`));
    for (const { language, text } of fences(read(page))) {
      if (["sh", "text", "diff"].includes(language)) continue;
      assert.ok(files.some((file) => file.endsWith(text)), `${page} shows\n${text}`);
    }
  }
});

test("each fault's example in the reference fires", async (t) => {
  const examples = blocks("docs/faults.md", "yaml").slice(-allFaults().size);
  const other = await t.upstream();
  await Promise.all([...allFaults().keys()].map(async (name, i) => {
    const { config } = readConfig(examples[i].replace("http://localhost:4001", other.url));
    const p = await t.library({ ...config, seed: 1 }, { up: other });
    const [method, path] = Object.keys(config.routes)[0].split(" ");
    const headers = { "x-envoy-fault-abort-request": 503, "content-type": "application/grpc" };
    await until(async () => {
      if (name === "websocket") {
        for (const socket of Array(3).fill(await openSocket(t, p.url + path))) socket.send("hi");
      } else await p.send(path, { method, headers });
      const [{ faults, fired }] = (await p.api("stats")).rules;
      return faults[0] === name && fired > 0;
    }, `${name} to fire`);
  }));
});

/** Commands that the tests in tests/install run, or stand in for. */
const INSTALLING = /^(npm (install|pack)|deno install|deno test -A deno_test|docker )/;

test("every command is one that the product or its tasks accept", () => {
  const { tasks } = JSON.parse(read("deno.json"));
  // Those of the guides are run, by the tests in tests/clients and tests/install.
  for (const command of PAGES.filter((page) => !GUIDES.includes(page)).flatMap(commands)) {
    const [, args] = /^(?:(?:npx )?chaos-edge|(?:deno run -A|bun) src\/main.ts)(.*)/.exec(command) ?? [];
    if (args !== undefined) parseCommandLine(args.split(" ").filter(Boolean), {});
    else if (command.startsWith("deno task ")) assert.ok(command.split(" ")[2] in tasks, command);
    else assert.ok(command.startsWith("curl ") || INSTALLING.test(command), `no test checks: ${command}`);
  }
});

test("every curl command does what its page says, against the shipped config", async (t) => {
  t.file("chaos.yaml", read("chaos.yaml"));
  for (const page of PAGES) {
    const curls = commands(page).filter((command) => command.startsWith("curl "));
    if (curls.length === 0) continue;
    const p = await t.serve();
    for (const command of curls) {
      const line = command.replace("localhost:5000", `localhost:${p.port}`).replace("curl", "curl --noproxy '*'");
      const { code, stdout } = await launch(t, ["sh", "-c", line]).exited;
      assert.equal(code, command.includes("/orders") ? 52 : 0, command);
      assert.doesNotMatch(stdout, /"ok":false|x-chaos-error/, command);
    }
  }
}, { needs: ["curl"] });

test("the example shop's sweep finds its four bugs as the page shows, and its fixed twin has none", async (t) => {
  const page = "docs/sweep.md";
  const sweeps = commands(page).filter((command) => command.includes("examples/shop"));
  assert.ok(commands("README.md").includes(sweeps[0]));
  const [buggy, fixed] = await Promise.all(
    sweeps.map((command, i) => {
      const args = command.split(" ").map((word) => word === "deno" ? Deno.execPath() : word);
      return launch(t, args, { cwd: ROOT, env: { CHAOS_REPORT: `${t.dir}/${i}` } }).exited;
    }),
  );
  assert.deepEqual([buggy.code, fixed.code], [3, 0], buggy.output + fixed.output);
  assertShown(blocks(page, "text")[0], buggy.stdout);
  assert.match(fixed.stdout, /No bugs in 27 trials\./);
});

test("the walk-through fails, then passes, with the output that it shows", async (t) => {
  const page = "docs/double-charge.md";
  for (const [i, expected] of [3, 0].entries()) {
    const args = commands(page)[i].split(" ").map((word) => word === "deno" ? Deno.execPath() : word);
    const { code, stdout } = await launch(t, args, { cwd: ROOT }).exited;
    assert.equal(code, expected, stdout);
    assertShown(blocks(page, "text")[i], stdout);
  }
});
