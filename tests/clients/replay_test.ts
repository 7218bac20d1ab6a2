// Real clients under a sweep's recording. Their host's name leads, through a proxy of the test's, to local stand-ins.
import assert from "node:assert/strict";
import { cpSync, readFileSync, symlinkSync } from "node:fs";
import { answerCall, http2Upstream, messages } from "../support/http2.ts";
import { startHttpProxy } from "../support/http_proxy.ts";
import { ROOT } from "../support/processes.ts";
import { identity, respond, trickle } from "../support/upstreams.ts";
import { test } from "../support/world.ts";
import { resultsOf } from "../sweep/support.ts";
import { PYTHON, withPython } from "./python.ts";
import { OFFLINE } from "./support.ts";

const HOST = "api.remote.test";
const PAYMENT = "pi_3MtwBwLkdIwHu7ix28a3tqPa";

function standIn() {
  let order;
  const json = (value) => respond({ "content-type": "application/json" }, JSON.stringify(value));
  const xml = (text) => respond({ "content-type": "application/xml" }, `<Result>${text}</Result>`);
  const chunk = (content) => `data: ${JSON.stringify({ choices: [{ delta: { content } }] })}\n\n`;
  return (res, { method, url, body }) => {
    if (url === "/v1/payment_intents") order = new URLSearchParams(String(body)).get("metadata[order]");
    if (url.includes("payment_intents")) {
      return json({ id: PAYMENT, object: "payment_intent", metadata: { order } })(res);
    }
    if (url === "/graphql") return json({ data: JSON.parse(body).variables })(res);
    if (url.endsWith("?uploads")) return xml("<UploadId>VXBsb2FkIElE.x-1</UploadId>")(res);
    if (method === "PUT") return respond({ etag: `"${body.length}"` }, "")(res);
    if (!url.endsWith("/completions")) return xml("<ETag>whole</ETag>")(res);
    trickle({ "content-type": "text/event-stream" }, [chunk("one"), chunk("two"), "data: [DONE]\n\n"])(res);
  };
}

/** Sweeps a command, and then runs it on the file that the sweep recorded, with the stand-ins gone. */
async function recordAndReplay(t, command) {
  cpSync(`${ROOT}tests/clients/recorded`, t.dir, { recursive: true });
  symlinkSync(`${ROOT}node_modules`, `${t.dir}/node_modules`);
  t.file("package.json", "{}");
  const { ca, ...tls } = await identity(HOST);
  const [up, proxy] = [await t.upstream(standIn(), tls), await startHttpProxy(t)];
  const rpc = await http2Upstream(
    t,
    (stream, { body }) => answerCall(stream, messages(String(body.subarray(5)), "end")),
  );
  t.file("c.json", JSON.stringify({ discover: true, upstream: { proxy: proxy.url, ca: t.file("ca.pem", ca) } }));
  const env = { ...OFFLINE, API: `https://${HOST}:${up.port}`, GRPC: `${HOST}:${rpc.port}` };
  const flags = ["--config", "c.json", "--faults", "error", "--depth", "1", "--record", "api.har"];
  const swept = await t.cli(["sweep", ...flags, "--", ...command], { env });
  const { report } = resultsOf(t);
  assert.ok(report.trials.every(({ outcome }) => outcome !== "not-reached"), swept.output);
  await Promise.all([up.stop(), rpc.stop()]);
  const replayed = await t.cli(["run", "--replay", "api.har", "--", ...command], { env });
  assert.equal(replayed.code, 0, replayed.output);
  assert.doesNotMatch(readFileSync(`${t.dir}/api.har`, "utf8"), /sk_test_4|sk-dummy|Signature=/);
  return {
    calls: up.seen.length + rpc.seen.length,
    trials: report.trials.length,
    notSwept: report.notSwept.map(({ what }) => what),
  };
}

test("Stripe, boto3, GraphQL and gRPC call their hosts once in a sweep, and replay from its file", async (t) => {
  const { calls, trials, notSwept } = await recordAndReplay(t, [
    PYTHON,
    "-m",
    "pytest",
    "-q",
    "-p",
    "no:cacheprovider",
  ]);
  assert.deepEqual([calls, notSwept, trials >= 7], [9, [], true]);
}, withPython("pytest", "stripe", "boto3", "httpx", "grpc"));

for (const command of [["node"], [Deno.execPath(), "run", "-A", "--node-modules-dir=manual"]]) {
  test(`so do OpenAI's stream and a program with no probe, from ${command[0].split("/").at(-1)}`, async (t) => {
    assert.deepEqual(await recordAndReplay(t, [...command, "chat.mjs"]), {
      calls: 2,
      trials: 1,
      notSwept: ["POST /mail"],
    });
  }, { needs: ["node", "curl"] });
}
