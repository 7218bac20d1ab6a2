import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { ROUTES } from "../../routes/list.ts";
import { operations } from "../../routes/openapi.ts";
import { ControlApi } from "../../src/base/shared/control_api.ts";
import { read } from "../support/markdown.ts";
import { ROOT } from "../support/processes.ts";
import { test } from "../support/world.ts";

const sourcesIn = (...folders) =>
  folders.flatMap((folder) => readdirSync(ROOT + folder, { recursive: true }).map((name) => join(folder, name)))
    .filter((name) => /(?<!\.generated)\.tsx?$/.test(name));

const files = sourcesIn("src", "routes");

/** Each `[importer, imported]` among these files, types included. */
const importsIn = (importers) =>
  importers.flatMap((file) =>
    [...read(file).matchAll(/(?:from |import ?\(?)"(\.[^"]*(?<!\.generated)\.tsx?)"/g)]
      .map(([, path]) => [file, join(dirname(file), path)])
  );

const imports = importsIn(files);

/** The wings in docs/architecture.md, highest first. */
const WINGS = /^main → [^]*?base$/m.exec(read("docs/architecture.md"))[0].split(/\s*→\s*/);

const partsOf = (file) => file.replace(/^src\//, "").replace(/\.ts$/, "").split("/");
const wingOf = (file) => partsOf(file)[0];

/** Fails with the circle, and the import that makes each of its steps. `unitOf` says what a file counts as. */
function assertNoCircle(unitOf) {
  const steps = Map.groupBy(imports.filter(([from, to]) => unitOf(from) !== unitOf(to)), ([from]) => unitOf(from));
  const done = new Set();
  const visit = (unit, trail) => {
    const start = trail.findIndex(([from]) => unitOf(from) === unit);
    assert.equal(start, -1, `a circle:\n${trail.slice(start).map((step) => step.join(" imports ")).join("\n")}`);
    if (done.has(unit)) return;
    for (const step of steps.get(unit) ?? []) visit(unitOf(step[1]), [...trail, step]);
    done.add(unit);
  };
  for (const unit of steps.keys()) visit(unit, []);
}

test("each wing imports only from those that the documented order puts after it", () => {
  assert.deepEqual(new Set(files.map(wingOf)), new Set(WINGS));
  assert.deepEqual(imports.filter(([from, to]) => WINGS.indexOf(wingOf(to)) < WINGS.indexOf(wingOf(from))), []);
});

test("no imports run in a circle between files", () => assertNoCircle((file) => file));

test("no imports run in a circle between a wing's folders", () => {
  // A file that lies loose in a wing counts by itself.
  assertNoCircle((file) => partsOf(file).slice(0, 2).join("/"));
});

test("only app.ts mounts the routes", () => {
  const importers = imports.filter(([from, to]) => wingOf(from) !== "routes" && wingOf(to) === "routes");
  assert.deepEqual(new Set(importers.map(([from]) => from)), new Set(["src/app.ts"]));
});

test("the dashboard imports only what is shared with it, and calls the API only through ControlApi", () => {
  const isShared = (file) => /^src\/base\/(shared\/|api\.ts|redact\/redact\.ts)/.test(file);
  const page = sourcesIn("dashboard");
  const outward = importsIn([...page, ...files.filter(isShared)]).filter(([, to]) => !to.startsWith("dashboard/"));
  assert.deepEqual(outward.filter(([, to]) => !isShared(to)), []);
  assert.deepEqual(page.filter((file) => /\bfetch\(|new (WebSocket|EventSource)\(/.test(read(file))).sort(), [
    "dashboard/state/api.ts",
    "dashboard/state/socket.ts",
  ]);
});

test("ControlApi calls only routes that the API's description has", async () => {
  const described = operations(ROUTES).map(({ method, path }) => `${method} ${path.replace(/\{\w+\}/g, "7")}`);
  const called = [];
  const api = new ControlApi((route, { method }) => {
    called.push(`${method} /_chaos/${route.split("?")[0]}`);
    return Response.json({});
  });
  const names = Object.getOwnPropertyNames(ControlApi.prototype).filter((name) => name !== "constructor");
  for (const name of names) await api[name]("7", "7");
  assert.equal(called.length, names.length);
  assert.deepEqual(called.filter((call) => !described.includes(call)), []);
});

test("only base/runtime leans on a runtime's internals", () => {
  const internal = /"node:_|\.binding\(|\._(handle|writev?|readableState)\b|getOwnPropertySymbols|secureConnecting/;
  // A probe runs in the user's program, and has internals of its own to lean on.
  const others = files.filter((file) => !/^src\/(base\/runtime|run\/probes\/node)\//.test(file));
  assert.deepEqual(others.filter((file) => internal.test(read(file))), []);
});
