import assert from "node:assert/strict";
import { answerCall, http2Upstream, messages } from "../support/http2.ts";
import { ROOT } from "../support/processes.ts";
import { test } from "../support/world.ts";
import { resultsOf } from "../sweep/support.ts";

test("a sweep of a gRPC client finds its double write, and the two faults that no retry policy covers", async (t) => {
  const up = await http2Upstream(t, (stream) => answerCall(stream, messages("ok")));
  const command = ["node", `${ROOT}docs/examples/grpc/checkout.mjs`];
  const run = await t.cli(["sweep", "--target", up.url, "--jobs", "3", "--", ...command]);
  const { outcomes } = resultsOf(t);
  const row = (name) =>
    Object.keys(outcomes).filter((id) => id.includes(name)).map((id) => `${id.split(" ").at(-1)} ${outcomes[id]}`);
  const saved = ["error survived", "rate-limit survived", "reset survived"];
  assert.deepEqual([run.code, row("GetCart"), row("Pay")], [
    3,
    [...saved, "lost-answer survived", "cut uneven-retry", "hang uneven-retry", "outage failed", "not-found failed"],
    [...saved, "lost-answer FINDING", "cut failed", "hang failed", "outage failed", "one-way FINDING"],
  ], run.output);
  assert.match(run.stdout, /Pay is written twice when its answer is\s+lost/);
}, { needs: ["node"] });
