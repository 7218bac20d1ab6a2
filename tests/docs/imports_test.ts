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

test("imports run one way, and only app.ts mounts the routes", () => {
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
