import assert from "node:assert/strict";
import { targets } from "../../bench/report/targets.ts";

/** The verdicts on Deno's gRPC, Bun's gRPC and the edge listener, when all are fast and one fails after a round. */
function verdictsWhenFailing(failing) {
  const rows = Object.fromEntries(["caddy", "deno", "deno-edge", "bun"].map((name) => [name, {
    rounds: { rps: [name === "caddy" ? 100 : 300] },
    failure: name === failing ? "it crashed" : undefined,
  }]));
  const tables = ["grpc", "pass-through"].map((id) => ({ id, rows }));
  const all = targets({ rivals: [], sections: { both: { tables } } });
  return ["Unary gRPC, calls/s", "The same on Bun", "The edge listener, req/s"]
    .map((what) => all.find((target) => target.what === what).verdict);
}

Deno.test("a target is missed when its own contender fails, and no other's", () => {
  assert.deepEqual(verdictsWhenFailing("deno"), ["missed", "met", "met"]);
  assert.deepEqual(verdictsWhenFailing("bun"), ["met", "missed", "met"]);
  assert.deepEqual(verdictsWhenFailing("deno-edge"), ["met", "met", "missed"]);
});
