// Follows a page of docs/guides/ as a reader would, in a copy of the folder of docs/examples/ that has its name.
import assert from "node:assert/strict";
import { chmodSync, cpSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { until } from "./clients.ts";
import { exampleFiles, fences, read } from "./markdown.ts";
import { launch, MAIN, ROOT } from "./processes.ts";

/** Gives the environment in which these names, and `chaos-edge`, are commands. */
export function withCommands(t, commands = {}) {
  mkdirSync(join(t.dir, "bin"));
  for (const [name, words] of Object.entries({ "chaos-edge": MAIN, ...commands })) {
    chmodSync(t.file(`bin/${name}`, `#!/bin/sh\nexec '${words.join("' '")}' "$@"\n`), 0o755);
  }
  return { PATH: `${t.dir}/bin:${process.env.PATH}` };
}

export function copyExample(name, parent) {
  cpSync(`${ROOT}docs/examples/${name}`, join(parent, name), { recursive: true });
  return join(parent, name);
}

/** Each line that a page shows is in the output, in that order. */
export function assertShown(shown, output) {
  let from = 0;
  for (const line of shown.split("\n").filter(Boolean)) {
    const at = output.indexOf(line, from);
    assert.ok(at >= 0, `${line}\nis not in\n${output}`);
    from = at + line.length;
  }
}

/**
 * Runs each `sh` block, which exits with 0 unless its comment says otherwise. A `text` block is from the output of the one
 * before it, and a `diff` is applied.
 */
export async function follow(t, name, { parent = t.dir, env, ports = {} } = {}) {
  const cwd = copyExample(name, parent);
  const files = exampleFiles(name).map((file) => join(cwd, file));
  const moved = onFreePorts(ports);
  for (const file of files) edit(file, moved);
  let output;
  for (const { language, text } of fences(moved(read(`docs/guides/${name}.md`)))) {
    if (language === "text") assertShown(text, output);
    if (language === "diff") apply(text, files);
    if (language !== "sh") continue;
    const run = launch(t, ["sh", "-c", text], { cwd, env });
    if (text.endsWith("&\n")) await until(() => run.output, "the example's server to start");
    else assert.equal((await run.exited).code, Number(/# exits with (\d+)/.exec(text)?.[1] ?? 0), text + run.output);
    output = run.output;
  }
}

/** The examples' own servers listen on ports 3000 and 4000, which may be taken. `others` maps more ports to theirs. */
function onFreePorts(others) {
  using page = Deno.listen({ hostname: "127.0.0.1", port: 0 });
  using api = Deno.listen({ hostname: "127.0.0.1", port: 0 });
  const ports = { 3000: page.addr.port, 4000: api.addr.port, ...others };
  return (text) => text.replace(/\b\d{4}\b/g, (port) => ports[port] ?? port);
}

function apply(diff, files) {
  const [before, after] = ["-", "+"].map((sign) =>
    diff.split("\n").filter((line) => line[0] === sign).map((line) => line.slice(1)).join("\n")
  );
  const holders = files.filter((file) => readFileSync(file, "utf8").includes(before));
  assert.equal(holders.length, 1, `the files that hold\n${before}`);
  edit(holders[0], (text) => text.replace(before, () => after));
}

function edit(file, change) {
  writeFileSync(file, change(readFileSync(file, "utf8")));
}
