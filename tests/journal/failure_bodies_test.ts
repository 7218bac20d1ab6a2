import assert from "node:assert/strict";
import { test } from "../support/world.ts";

test("a failure's bodies outlast the successes that push out other bodies", async (t) => {
  const p = await t.proxy({
    capture: { bodyBytes: "1MiB" },
    routes: { "/bad": [{ fail: { body: "no", phase: "response" } }] },
  });
  for (const path of ["/good", "/bad"]) await p.send(path, { method: "POST", body: "mine" });
  await p.statuses(17, "/large", { method: "POST", body: "x".repeat(1024 * 1024) });
  const [good, bad] = [await p.api("journal/1"), await p.api("journal/2")];
  assert.deepEqual([good.requestBody.text, bad.requestBody.text, bad.responseBody.text], ["", "mine", "no"]);
});
