import assert from "node:assert/strict";
import { test } from "../support/world.ts";

test("when.path holds for the paths that the same route would match, and refuses what is no path", async (t) => {
  const p = await t.rules({ when: { path: "/users/:id" }, fail: { status: 418 } });
  const statuses = [];
  for (const path of ["/users/1?a=b", "/users", "/users/1/orders"]) statuses.push((await p.send(path)).status);
  assert.deepEqual(statuses, [418, 200, 200]);
  for (const path of ["GET /users", "/users/:id{(}"]) {
    const { status, json } = await p.reload({ global: [{ when: { path }, fail: {} }] });
    assert.deepEqual([status, json.issues?.[0].path], [400, "global[0].when.path"]);
  }
});
