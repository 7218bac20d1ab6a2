// These use the package registry, as the installs that they check do.
import assert from "node:assert/strict";
import { cpSync, existsSync, mkdirSync, readFileSync, renameSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import process from "node:process";
import { parse } from "yaml";
import { PYTHON } from "../clients/python.ts";
import { until } from "../support/clients.ts";
import { assertShown, copyExample, follow } from "../support/guides.ts";
import { blocks, commands, read } from "../support/markdown.ts";
import { launch, portOf, ROOT } from "../support/processes.ts";
import { driver, test } from "../support/world.ts";

function folder(t, name) {
  mkdirSync(join(t.dir, name));
  return join(t.dir, name);
}

function clone(t) {
  const path = join(t.dir, "clone");
  cpSync(ROOT, path, {
    recursive: true,
    filter: (name) => !/^(node_modules|\.git|dist|bin|__pycache__|.*\.venv)$/.test(basename(name)),
  });
  return path;
}

async function sh(t, cwd, command, env) {
  const { code, output } = await launch(t, ["sh", "-c", command], { cwd, env }).exited;
  assert.equal(code, 0, `${command}\n${output}`);
  return output;
}

async function assertServes(t, command, options) {
  const run = launch(t, command, options);
  const p = driver(await portOf(run));
  assert.equal((await p.send("/users/1")).json.id, 1);
  assert.match((await p.send("/_chaos/")).headers["content-type"], /text\/html/);
  assert.equal((await p.reload({ otel: { serviceName: "s", endpoint: (await t.upstream()).url } })).status, 200);
  return { run, p };
}

/** Puts vitest where every project of this test finds it. */
function installVitest(t) {
  const { vitest } = JSON.parse(read("tests/probes/node/project/package.json")).dependencies;
  return sh(t, t.dir, `npm install --prefix . --prefer-offline --no-audit --no-fund vitest@${vitest}`);
}

/** Sweeps a pytest suite and a vitest suite, and replays each one's bug from another folder. */
async function assertSweeps(t, command, cwd, env) {
  cpSync(`${ROOT}tests/install/project`, cwd, { recursive: true });
  const suites = {
    "shop.py:6": `${PYTHON} -m pytest --disable-plugin-autoload -k 'orders and once'`,
    "shop.mjs:2": "npx vitest run --globals shop",
  };
  for (const [site, suite] of Object.entries(suites)) {
    const swept = await sh(t, cwd, `${command} sweep --depth 1 --faults lost-answer -- ${suite}; test $? = 3`, env);
    const { bugs } = JSON.parse(readFileSync(`${cwd}/chaos-report/report.json`, "utf8"));
    assert.deepEqual(bugs.map((bug) => [bug.kind, bug.site]), [["duplicate-write", site]], swept);
    assert.match(await sh(t, "/", `${/^ {2}(cd .*)/m.exec(swept)[1]}; test $? = 3`), /FINDING +duplicate-write/);
  }
}

const documented = (page, start) => commands(page).find((command) => command.startsWith(start));

/** Runs the shell steps of the guide's job, with the tarball that it expects. */
async function assertJobKeepsItsFiles(t, source) {
  const [github, gitlab] = blocks("docs/guides/ci.md", "yml").map((text) => parse(text));
  const { steps } = github.jobs.chaos;
  const { script, artifacts } = gitlab.chaos;
  const kept = steps.at(-1).with.path.trim().split("\n");
  const runLines = steps.flatMap(({ run }) => run ?? []);
  assert.deepEqual([script, artifacts.paths], [runLines.slice(0, -1), kept]);

  const [cwd, prefix] = [copyExample("ci", t.dir), folder(t, "global")];
  await sh(t, cwd, `cp ${source}/*.tgz .`);
  const env = { npm_config_prefix: prefix, PATH: `${prefix}/bin:${process.env.PATH}` };
  const runs = [];
  for (const step of script) runs.push(await launch(t, ["bash", "-ec", step], { cwd, env }).exited);
  assert.deepEqual(runs.map(({ code }) => code), [0, 0, 3], runs.map(({ output }) => output).join(""));
  assertShown(blocks("docs/guides/ci.md", "text")[0], runs[2].stdout);
  await sh(t, cwd, runLines.at(-1), { GITHUB_STEP_SUMMARY: `${cwd}/job.md` });
  assert.match(readFileSync(`${cwd}/job.md`, "utf8"), /ignored-retry-after at order.test.mjs/);
  for (const path of [...kept, "chaos-report/index.html"]) assert.ok(existsSync(join(cwd, path)), path);
  const failures = artifacts.reports.junit.map((path) => /failures="(\d+)"/.exec(readFileSync(join(cwd, path)))[1]);
  assert.deepEqual(failures, ["0", "1"]);
}

test("npm installs it from a tarball or a git URL, and the docs' examples run on that", async (t) => {
  const source = clone(t);
  await sh(
    t,
    source,
    "git init -q && git add . && git -c user.name=test -c user.email=test@example.com commit -qm test",
  );
  await installVitest(t);
  const install = async (name, start) => {
    const project = folder(t, name);
    const command = documented("docs/command-line.md", start).replace("/path/to/clone", source);
    await sh(t, project, `echo '{"type":"module"}' > package.json && ${command}`);
    await assertServes(t, [`${project}/node_modules/.bin/chaos-edge`, "--port", "0", "--store", "kv.db"], {
      cwd: project,
    });
    await assertSweeps(t, "npx chaos-edge", project);
    return project;
  };
  await install("from-git", "npm install --save-dev git+");
  await sh(t, source, documented("docs/command-line.md", "npm install &&"));
  const project = await install("from-tarball", "npm install --save-dev /");
  rmSync(`${project}/shop.spec.mjs`);

  const { devDependencies: versions } = JSON.parse(read("package.json"));
  await sh(
    t,
    project,
    `npm install @playwright/test@${versions["playwright-core"]} typescript@${versions.typescript} @types/node@${
      versions["@types/node"]
    }`,
  );
  cpSync(`${ROOT}docs/examples`, project, { recursive: true });
  for (const command of commands("docs/testing.md").filter((line) => !line.startsWith("curl"))) {
    assert.match(await sh(t, project, command), /1 passed|pass 1/, command);
  }
  const CHROMIUM = (await sh(t, project, "command -v chromium")).trim();
  await follow(t, "browser", { parent: project, env: { CHROMIUM } });
  await assertJobKeepsItsFiles(t, source);
  t.file("from-tarball/chaos.yaml", read("chaos.yaml"));
  const sweep = "npx chaos-edge sweep --only 'POST /orders' --faults cut -- node shop/suite.mjs";
  assert.match(
    await sh(t, project, `${sweep}; test $? = 3`),
    /is written twice[^]*\n {2}cd .*chaos-edge run --config/,
  );
  for (const example of blocks("docs/library.md", "js")) {
    await sh(t, project, `node ${t.file("from-tarball/example.js", example)}`);
  }

  t.file(
    "from-tarball/typed.ts",
    `import { startServer } from "chaos-edge";
    import { connect } from "chaos-edge/client";
    const lane = await connect((await startServer({ target: "demo" })).url).lane({ global: [{ latency: "1s" }] });
    // @ts-expect-error: there is no such mode
    await lane.reload({ global: [{ dropConnection: { mode: "sever" } }] });
    export const kinds: string[] = (await lane.verdict()).findings.map(({ kind }) => kind);`,
  );
  await sh(t, project, "npx tsc --strict --noEmit --skipLibCheck --module nodenext --target esnext typed.ts");
}, { needs: ["npm", "git", "chromium"] });

test("deno install -g gives a command that works from any folder, store and workers included", async (t) => {
  const root = folder(t, "deno-root");
  await sh(t, clone(t), documented("docs/command-line.md", "deno install -g"), { DENO_INSTALL_ROOT: root });
  const shared = process.platform === "linux" ? ["--workers", "1"] : [];
  await assertServes(t, [`${root}/bin/chaos-edge`, "--port", "0", "--store", "kv.db", ...shared], {
    cwd: folder(t, "elsewhere"),
  });
  await installVitest(t);
  await assertSweeps(t, "chaos-edge", folder(t, "my project"), { PATH: `${root}/bin:${process.env.PATH}` });
});

test("the Dockerfile's steps, in a clean folder, give a proxy that needs no network, is healthy and stops cleanly", async (t) => {
  const app = folder(t, "app");
  const env = { DENO_DIR: folder(t, "cache"), CHAOS_TOKEN: "" };
  const steps = {};
  for (const [, instruction, rest] of read("Dockerfile").matchAll(/^([A-Z]+) (?:--\S+ )*(.*)$/gm)) {
    const words = rest.split(" ");
    steps[instruction] = rest;
    if (instruction === "RUN" && words[0] === "deno") await sh(t, app, rest, env);
    if (instruction !== "COPY") continue;
    const to = words.pop();
    for (const from of words) {
      cpSync(ROOT + from, join(app, to, to.endsWith("/") ? basename(from) : ""), { recursive: true });
    }
  }
  assert.deepEqual([steps.USER, /:\S*\d+\.\d+\.\d+$/.test(steps.FROM)], ["deno", true]);
  const { run, p } = await assertServes(t, JSON.parse(steps.ENTRYPOINT), {
    cwd: app,
    env: { ...env, CHAOS_PORT: "0" },
  });
  assert.deepEqual(["graphql", "typescript"].map((name) => existsSync(join(app, "node_modules", name))), [true, false]);
  const gateway = await t.upstream((res) => res.writeHead(502).end());
  const behindProxy = { ...env, CHAOS_PORT: `${p.port}`, HTTP_PROXY: gateway.url, NO_PROXY: "", no_proxy: "" };
  const health = () => launch(t, JSON.parse(steps.HEALTHCHECK.slice(4)), { cwd: app, env: behindProxy }).exited;
  assert.equal((await health()).code, 0);
  process.kill(run.child.pid, "SIGTERM");
  assert.deepEqual([(await run.exited).code, (await health()).code], [0, 1]);
});

test("the single file serves, runs, sweeps and intercepts, in an empty folder and with no runtime", async (t) => {
  const source = clone(t);
  await sh(
    t,
    source,
    commands("docs/command-line.md").filter((line) => /^deno (install|task binary)$/.test(line)).join(" && "),
  );
  const [cwd, PATH] = [folder(t, "empty"), folder(t, "tools")];
  renameSync(`${source}/bin/chaos-edge`, `${cwd}/chaos-edge`);
  rmSync(source, { recursive: true });
  await sh(t, PATH, 'ln -s "$(command -v curl)" "$(command -v sh)" .');
  const options = { cwd, env: { PATH } };
  const cli = (...args) => launch(t, ["./chaos-edge", ...args], options).exited;

  const shared = process.platform === "linux" ? ["--workers", "1"] : [];
  const { p } = await assertServes(t, ["./chaos-edge", "--port", "0", "--store", "kv.db", ...shared], options);
  const script = /src="([^"]+\.js)"/.exec((await p.send("/_chaos/")).text)[1];
  assert.equal((await p.send(new URL(script, `${p.url}/_chaos/`).pathname)).status, 200);
  await p.send("/graphql", { json: { query: "mutation Pay { pay }" } });
  await until(async () => (await p.lastEntry())?.operation === "Pay");

  t.file("empty/.env", "CHAOS_PRESET=meant-for-the-app\n");
  t.file("empty/chaos.yaml", "services: { shop: { host: api.shop.test, target: demo } }");
  const order = "curl -fsS --retry 1 --retry-all-errors -d {} https://api.shop.test/orders".split(" ");
  assert.match((await cli("run", "--", ...order)).stdout, /Default rules: 1 request/);
  const swept = await cli("sweep", "--faults", "lost-answer", "--", ...order);
  assert.match(swept.stdout, /shop POST \/orders is written twice/, swept.output);
  const replayed = await launch(t, ["sh", "-c", /^ {2}(cd .*)/m.exec(swept.stdout)[1]], options)
    .exited;
  assert.deepEqual([swept.code, replayed.code], [3, 3], replayed.output);
  await installVitest(t);
  await assertSweeps(t, `${cwd}/chaos-edge`, folder(t, "my project"));
}, { needs: ["curl"] });
