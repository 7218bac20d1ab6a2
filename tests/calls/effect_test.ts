import assert from "node:assert/strict";
import { test } from "../support/world.ts";
import { amz, describe, rpc } from "./support.ts";

const signed = (service, url) => ({
  url,
  headers: { authorization: `AWS4-HMAC-SHA256 Credential=a/20300101/r/${service}/aws4_request, Signature=1` },
});
const update = (UpdateExpression) => amz("DynamoDB_20120810.UpdateItem", { UpdateExpression });
const action = (name, more = "") => ({ form: `Action=${name}&Version=2010-03-31${more}` });
const tool = (name) => ({ json: { ...rpc("tools/call"), params: { name } } });
const github = (method, url) => ({ method, url, headers: { accept: "application/vnd.github+json" } });
const stripe = (url) => ({ url, headers: { "stripe-version": "2030-01-01" } });
const slack = (url) => ({ url, headers: { authorization: "Bearer xoxb-1" } });
const bulk = (...lines) => ({
  url: "/_bulk",
  body: lines.map((line) => `${JSON.stringify(line)}\n`).join(""),
  headers: { "content-type": "application/x-ndjson" },
});
const prompt = { model: "m", messages: [{ role: "user", content: "Hi" }] };

/** A path alone is a POST to it. Each dialect's writes are those that come closest to its reads. */
const DIALECTS = {
  AWS: {
    read: [
      action("AssumeRole"),
      amz("TrentService.Decrypt"),
      amz("Cognito.AdminGetUser"),
      amz("DynamoDB_20120810.ExecuteStatement", { Statement: "SELECT * FROM t" }),
      signed("bedrock", "/model/m/converse"),
      signed("monitoring", "/service/Granite/operation/GetMetricData"),
      signed("es", "/books/_search"),
      { method: "GET", url: "/?Action=view" },
    ],
    repeatable: [
      ...["PutItem", "DeleteItem", "BatchWriteItem", "DeleteTable"].map((name) => amz(`DynamoDB_20120810.${name}`)),
      update("SET #add = :add, address = if_not_exists(address, :a) REMOVE b"),
      amz("DynamoDB_20120810.CreateTable", { TableName: "t" }),
      amz("AmazonSQS.ReceiveMessage"),
      action("CreateRole", "&RoleName=r"),
      signed("s3", "/bucket?delete"),
      signed("s3", "/bucket/key?uploadId=1"),
    ],
    write: [
      ...["ADD n :one", "SET a = :a add n :one", "SET n = n + :one", "SET n=n-:one", "SET l = list_append(l, :l)"]
        .map(update),
      amz("DynamoDB_20120810.UpdateItem", { AttributeUpdates: { n: { Action: "ADD" } } }),
      amz("DynamoDB_20120810.ExecuteStatement", { Statement: "UPDATE t SET n = n + 1" }),
      amz("DynamoDB_20120810.CreateBackup", { BackupName: "b" }),
      amz("Cognito.CreateUserPool", { PoolName: "p" }),
      amz("Shop.GetAndIncrement"),
      ...["Kinesis_20131202.PutRecord", "Firehose_20150804.PutRecordBatch", "AWSEvents.PutEvents"].map((t) => amz(t)),
      action("Publish"),
      action("CreateAccessKey", "&UserName=u"),
      { method: "GET", url: "/?Action=SendMessage&Version=2012-11-05" },
      signed("lambda", "/2015-03-31/functions/f/invocations"),
    ],
  },
  Google: {
    read: ["/v1/projects/p/documents:runQuery", "/v1beta/models/m:generateContent", "/v1/places:searchText"],
    repeatable: ["/v1/projects/p/subscriptions/s:acknowledge", "/upload/storage/v1/b/b/o?ifGenerationMatch=0"],
    write: ["/v1/projects/p/topics/t:publish", "/v4/spreadsheets/s/values/A1:append", "/v1/carts:getOrCreate"],
  },
  GitHub: {
    read: [github("POST", "/app/installations/1/access_tokens")],
    repeatable: [github("PATCH", "/repos/a/b/issues/1"), github("POST", "/repos/a/b/issues/1/labels")],
    write: [github("POST", "/repos/a/b/issues/1/comments"), { method: "PATCH" }, "/shipping/labels"],
  },
  Stripe: {
    read: [stripe("/v1/invoices/create_preview")],
    repeatable: [stripe("/v1/customers/cus_1")],
    write: ["/v1/charges", "/v1/charges/ch_1/refunds", "/v1/subscriptions/sub_1"].map(stripe),
  },
  "model APIs": {
    read: [
      "/v1/chat/completions",
      "/openai/deployments/d/embeddings?api-version=1",
      { url: "/v1/responses", json: { model: "m", input: "Hi" } },
      { url: "/api/chat", json: prompt },
      { url: "/v1/messages", json: prompt },
      { url: "/v1/messages/count_tokens", headers: { "anthropic-version": "2023-06-01" } },
    ],
    write: [
      "/courses/1/completions",
      { url: "/surveys/1/responses", json: { input: "Yes" } },
      { url: "/v1/responses", json: { model: "m", input: "Hi", conversation: "c" } },
      { url: "/v1/messages", json: { to: "a", messages: ["Hi"] } },
      { url: "/v1/messages/batches", headers: { "anthropic-version": "2023-06-01" } },
      { url: "/v1/fine_tuning/jobs", json: prompt },
    ],
  },
  "JSON-RPC": {
    read: [{ json: rpc("findByNameAndAge") }, { json: rpc("eth_call") }, tool("get_weather"), tool("count_votes")],
    repeatable: [{ json: rpc("eth_sendRawTransaction") }, { json: rpc("notifications/cancelled") }],
    write: [
      { json: rpc("findOneAndUpdate") },
      { json: rpc("eth_sendTransaction") },
      tool("send_mail"),
      tool("count_vote"),
    ],
  },
  "RPC by path": {
    read: ["/shop.v1.Stock/ListItems", "/twirp/shop.Stock/GetItem", "/api/users.list", slack("/api/users.info")],
    repeatable: [slack("/api/chat.update")],
    write: ["/shop.v1.Stock/Reserve", "/twirp/shop.Stock/Reserve", slack("/api/chat.postMessage"), "/list.json"],
  },
  searches: {
    read: [
      ...["/search", "/v1/users/search/", "/multi_search", "/productSearch", "/search.json", "/accounts/get"],
      ...["/api/getUser", "/books/_search?size=1", "/1/indexes/*/queries", "/search/v1/scrape?q=moon"],
      { url: "/query", json: { vector: [1] } },
    ],
    repeatable: ["/books/_doc/1", "/vectors/upsert", bulk({ delete: { _id: "1" } }, { index: { _id: "2" } }, { a: 1 })],
    write: [
      ...["/search/orders", "/saved-search", "/search-alerts", "/research", "/todo/list", "/scan", "/get-started"],
      ...[
        "/api/getOrCreateUser",
        "/budget",
        "/estimate",
        "/create-search",
        "/search/save?q=moon",
        "/queries",
        "/books/_doc",
        "/books/_update/1",
      ],
      { url: "/query", json: { sql: "BEGIN;\nINSERT INTO t VALUES (1)" } },
      { url: "/query", form: "q=%0AINSERT+INTO+t" },
      bulk({ index: { _id: "1" } }, { a: 1 }, { index: {} }, { a: 2 }),
      bulk({ update: { _id: "1" } }, { script: "n++" }),
    ],
  },
  OAuth: {
    read: ["/oauth2/v2.0/token", { form: "grant_type=refresh_token" }, { json: { grant_type: "client_credentials" } }],
    write: ["/token", { json: { grant_type: "research" } }],
  },
  HTTP: {
    read: [{ method: "PROPFIND" }, { method: "QUERY" }, { headers: { "x-http-method-override": "GET" } }],
    repeatable: [
      { method: "MKCOL" },
      { method: "PATCH", headers: { "if-match": '"1"' } },
      { headers: { "if-none-match": "*" } },
      { method: "PATCH", headers: { "content-type": "application/merge-patch+json" } },
    ],
    write: [{ method: "LOCK" }, { method: "PATCH", headers: { "if-match": "*" } }],
  },
};

test("each dialect says what reads, what may repeat, and what writes", () => {
  for (const [dialect, effects] of Object.entries(DIALECTS)) {
    const wrong = Object.entries(effects).flatMap(([effect, requests]) =>
      requests.filter((one) => describe(typeof one === "string" ? { url: one } : one).effect !== effect)
    );
    assert.deepEqual(wrong, [], dialect);
  }
});
