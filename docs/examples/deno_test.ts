import assert from "node:assert/strict";
import { startServer } from "chaos-edge";
import { connect } from "chaos-edge/client";

Deno.test("the third read gets through", async () => {
  await using proxy = await startServer({ target: "demo", port: 0 });
  await using lane = await connect(proxy.url).lane({ global: [{ when: { first: 2 }, fail: { status: 503 } }] });

  const statuses = [];
  for (const _ of [1, 2, 3]) {
    const response = await fetch(`${lane.url}/users`);
    await response.text();
    statuses.push(response.status);
  }

  assert.deepEqual(statuses, [503, 503, 200]);
  await lane.assertVerdict({ strict: true });
});
