import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { read } from "../support/markdown.ts";
import { ROOT } from "../support/processes.ts";
import { test } from "../support/world.ts";

const files = ["src", "routes"].flatMap((folder) =>
  readdirSync(ROOT + folder, { recursive: true }).map((name) => join(folder, name))
)
  .filter((name) => name.endsWith(".ts"));
const importsOf = (file) =>
  [...read(file).matchAll(/(?:from |import\()"(\.[^"]*\.ts)"/g)].map(([, path]) => join(dirname(file), path));

/** The order of imports in docs/architecture.md, highest first. */
const ORDER = /^main → [^]*?base$/m.exec(read("docs/architecture.md"))[0].split(/\s*→\s*/);

const roomOf = (file) => file.replace(/^src\//, "").split(/[/.]/)[0];

test("each folder imports only from those that the documented order puts after it", () => {
  assert.deepEqual(new Set(files.map(roomOf)), new Set(ORDER));
  const upward = files.flatMap((file) =>
    importsOf(file).filter((path) => files.includes(path) && ORDER.indexOf(roomOf(path)) < ORDER.indexOf(roomOf(file)))
      .map((path) => `${file} imports ${path}`)
  );
  assert.deepEqual(upward, []);
});

test("no file's imports run in a circle, and only app.ts mounts the routes", () => {
  const done = new Set();
  const visit = (file, trail) => {
    assert.ok(!trail.includes(file), [...trail, file].join(" -> "));
    if (done.has(file) || !files.includes(file)) return;
    for (const next of importsOf(file)) visit(next, [...trail, file]);
    done.add(file);
  };
  for (const file of files) visit(file, []);
  assert.deepEqual(
    files.filter((file) => file.startsWith("src") && importsOf(file).some((path) => path.startsWith("routes"))),
    ["src/app.ts"],
  );
});
