import assert from "node:assert/strict";
import { answerCall, http2Upstream, messages, rpc, session } from "../support/http2.ts";
import { test } from "../support/world.ts";

test("metrics count gRPC statuses, and a span is an error for those that are the server's fault", async (t) => {
  const collector = await t.upstream();
  const up = await http2Upstream(t, (stream, { headers }) => {
    answerCall(stream, messages("a"), { "grpc-status": headers["x-status"] });
  });
  const otel = { serviceName: "shop", endpoint: collector.url };
  const p = await t.library({ otel, routes: { "/shop.Cart/Pay": [{ grpc: "UNAVAILABLE" }] } }, { up });
  const client = session(t, p.url);
  for (const status of ["0", "5", "13"]) await rpc(client, "Get", "q", { "x-status": status });
  await rpc(client, "Pay");
  assert.deepEqual((await p.send("/_chaos/metrics")).text.match(/(?<=^chaos_edge_)(grpc_calls|requests)_total.*/gm), [
    'requests_total{outcome="forwarded"} 3',
    'requests_total{outcome="injected"} 1',
    ...["OK", "NOT_FOUND", "INTERNAL", "UNAVAILABLE"].map((status) => `grpc_calls_total{status="${status}"} 1`),
  ]);
  client.destroy();
  await p.server.close();
  const { spans } = JSON.parse(collector.seen[0].body).resourceSpans[0].scopeSpans[0];
  const keys = ["rpc.system.name", "rpc.method", "rpc.response.status_code", "error.type"];
  const told = spans.map(({ status, attributes }) => [
    status.code,
    ...keys.map((key) => attributes.find((one) => one.key === key)?.value.stringValue),
  ]);
  assert.deepEqual(told, [
    [0, "grpc", "shop.Cart/Get", "OK", undefined],
    [0, "grpc", "shop.Cart/Get", "NOT_FOUND", undefined],
    [2, "grpc", "shop.Cart/Get", "INTERNAL", "INTERNAL"],
    [2, "grpc", "shop.Cart/Pay", "UNAVAILABLE", "UNAVAILABLE"],
  ]);
});
