import assert from "node:assert/strict";
import { EMBEDDED_PATH, embedProbes } from "../../scripts/embed_probes.ts";

// esbuild's own process ends a moment after it is told to.
Deno.test("the embedded probes are current", { sanitizeOps: false, sanitizeResources: false }, async () => {
  const committed = (await Deno.readTextFile(EMBEDDED_PATH)).replaceAll("\r\n", "\n");
  assert.ok(committed === await embedProbes(), "src/run/probes/files.generated.ts is stale: run `deno task probes`");
});
