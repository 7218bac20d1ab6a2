// What tests/clients/dialects_test.ts leaves: the failures that a call must not have, and the APIs that have no one SDK.
import assert from "node:assert/strict";
import { HeaderList } from "../../src/net/http/header_list.ts";
import { parseFields, queryOf } from "../../src/net/http/request_target.ts";
import { Content } from "../../src/rules/calls/content.ts";
import { isErrorAnswer } from "../../src/rules/calls/error_answer.ts";
import { failuresOf } from "../../src/rules/calls/failures.ts";
import { test } from "../support/world.ts";
import { amz, rpc } from "./support.ts";

function failures({ host = "api.test", method = "POST", url = "/x", headers = {}, json, status = 200, answer }) {
  const [content, answered] = [json, answer].map((value) => new Content(JSON.stringify(value) ?? ""));
  const request = { method, url, query: parseFields(queryOf(url)), headers: HeaderList.from(Object.entries(headers)) };
  return failuresOf({ host, request, content, answer: { status, headers: new HeaderList(), content: answered } });
}

const signed = (service) => ({ authorization: `AWS4-HMAC-SHA256 Credential=a/20300101/r/${service}/aws4_request` });
const chat = (json) => ({ url: "/v1/chat/completions", json, answer: { choices: [] } });

/** What a call has beside `unavailable`, `outage` and `throttle`. */
const CALLS = [
  [{ method: "GET" }, "seconds date unauthorized notFound"],
  [{ url: "/search" }, "seconds date unauthorized"],
  [{ answer: { ok: true } }, "seconds date unauthorized"],
  [{ url: "/orders.json", answer: { ok: true } }, "seconds date unauthorized"],
  [{ headers: signed("execute-api") }, "seconds date unauthorized"],
  [{ url: "/?Action=save" }, "seconds date unauthorized"],
  [{ method: "GET", url: "/api/v4/projects/1/issues" }, "seconds date unauthorized notFound"],
  [{ method: "GET", url: "/bucket?list-type=2", headers: signed("s3") }, ""],
  [amz("DynamoDB_20120810.GetItem"), ""],
  [{ host: "oauth2.googleapis.com", url: "/token", json: { grant_type: "refresh_token" } }, "seconds"],
  [{ host: "pubsub.googleapis.com", headers: { authorization: "Bearer a" } }, "unauthorized"],
  [{ url: "/twirp/shop.Stock/GetItem" }, "unauthorized notFound"],
  [chat({}), "seconds badAnswer"],
  [chat({ stream: true }), "seconds"],
  [{ url: "/v1/embeddings" }, "seconds"],
  [{ host: "gitlab.com", url: "/api/graphql", json: { query: "{ a }" } }, "seconds unauthorized badAnswer"],
  [{ host: "api.github.com", url: "/graphql", json: { query: "{ a }" } }, "seconds unauthorized badAnswer"],
  [{ method: "GET", url: "/graphql?query=%7Ba%7D" }, "seconds date unauthorized badAnswer"],
  [{ json: { jsonrpc: "2.0", method: "note" } }, "seconds date unauthorized"],
  [{ json: rpc("pay"), status: 202 }, "seconds date unauthorized"],
];

test("a call has only the failures that its API can produce", () => {
  for (const [call, expected] of CALLS) {
    const { asksForPause, unavailable, outage, throttle, ...others } = failures(call);
    const found = [...asksForPause, ...["unauthorized", "notFound", "badAnswer"].filter((form) => form in others)];
    assert.equal(found.join(" "), expected, JSON.stringify(call));
    assert.equal(throttle(3).headers?.["retry-after"], asksForPause.length > 0 ? "3" : undefined);
    for (const form of [unavailable, outage, throttle(3), ...Object.values(others)]) {
      assert.match(JSON.stringify(form), /chaos-fault/);
    }
  }
});

test("a bad answer holds no value of the request's, and the verdict counts it as a failure", () => {
  const calls = [
    amz("DynamoDB_20120810.BatchWriteItem", { RequestItems: { t: [{ PutRequest: "secret" }] } }),
    amz("DynamoDB_20120810.BatchGetItem", { RequestItems: { t: { Keys: ["secret"] } } }),
    amz("AmazonSQS.SendMessageBatch", { Entries: [{ Id: "secret" }] }),
    amz("Kinesis_20131202.PutRecords", { Records: ["secret"] }),
    { url: "/bucket/key?uploadId=secret", headers: signed("s3") },
    { url: "/_bulk", answer: { items: [{ index: { _index: "a", _id: "secret" } }] } },
    { url: "/api/chat.postMessage", answer: { ok: true, channel: "secret" } },
    { json: [{ query: "{ secret }" }] },
    { json: rpc("pay", "secret") },
  ];
  for (const call of calls) {
    const { body } = failures(call).badAnswer;
    const text = typeof body === "string" ? body : JSON.stringify(body);
    assert.ok(isErrorAnswer(text) && !text.includes("secret"), text);
  }
});

test("a batch of JSON-RPC gets an error for each call, under its id, and none for a notification", async (t) => {
  const batch = (id) => [rpc("a", id), { jsonrpc: "2.0", method: "note" }, rpc("b", id + 1)];
  const p = await t.rules({ fail: failures({ json: batch(1) }).badAnswer });
  const { json } = await p.send("/x", { json: batch(7) });
  assert.deepEqual(json.map(({ id, error }) => [id, error.code]), [[7, -32603], [8, -32603]]);
});
