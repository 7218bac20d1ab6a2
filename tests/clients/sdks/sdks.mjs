// Makes each call of the first argument, a list of [name, url], and prints what its SDK made of the answer.
import process from "node:process";
import Anthropic from "@anthropic-ai/sdk";
import { SendMessageBatchCommand, SQSClient } from "@aws-sdk/client-sqs";
import { Code } from "@connectrpc/connect";
import { errorFromJson } from "@connectrpc/connect/protocol-connect";
import { Client as Elasticsearch } from "@elastic/elasticsearch";
import { RETRYABLE_ERR_FN_DEFAULT, Storage } from "@google-cloud/storage";
import { Client as Mcp } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { Octokit } from "@octokit/core";
import { throttling } from "@octokit/plugin-throttling";
import { WebClient } from "@slack/web-api";
import { request as graphql } from "graphql-request";
import OpenAI from "openai";
import Stripe from "stripe";

const prompt = { model: "m", max_tokens: 9, messages: [{ role: "user", content: "Hi" }] };

/** How an error is told: by the SDK's own word for it, and its text. */
const told = (kind) => (error) => `${kind(error)}: ${error.message}`;
const byClass = told((error) => error.constructor.name);

const CALLS = {
  async "SQS in JavaScript"(endpoint) {
    const client = new SQSClient({ endpoint, useQueueUrlAsEndpoint: false, maxAttempts: 2 });
    const Id = crypto.randomUUID();
    return await client.send(new SendMessageBatchCommand({ QueueUrl: "q", Entries: [{ Id, MessageBody: "hi" }] })).then(
      ({ Failed: [failed] = [] }) => failed?.Id === Id && `Failed: ${failed.Message}`,
      told((error) => `${error.name} after ${error.$metadata.attempts}`),
    ).finally(() => client.destroy());
  },
  Stripe(url) {
    const { hostname: host, port } = new URL(url);
    return new Stripe("sk_test_dummy", { host, port, protocol: "http", maxNetworkRetries: 0 }).customers
      .retrieve("cus_1").catch(byClass);
  },
  OpenAI: (url) =>
    new OpenAI({ baseURL: `${url}/v1`, apiKey: "dummy", maxRetries: 0 }).chat.completions.create(prompt)
      .then(({ choices, error }) => !choices && `no choices: ${error.message}`, byClass),
  Anthropic: (baseURL) =>
    new Anthropic({ baseURL, apiKey: "dummy", maxRetries: 0 }).messages.create(prompt)
      .catch(told((error) => error.error?.error.type ?? error.status)),
  Octokit(baseUrl) {
    let limit;
    const note = (kind) => (seconds) => void (limit = `${kind} limit of ${seconds} s`);
    const throttle = { onRateLimit: note("primary"), onSecondaryRateLimit: note("secondary") };
    const log = { warn() {}, error() {} };
    return new (Octokit.plugin(throttling))({ baseUrl, auth: "dummy", throttle, log }).request("GET /repos/a/b")
      .catch(told((error) => limit ?? error.status));
  },
  "Cloud Storage": (apiEndpoint) =>
    new Storage({ apiEndpoint, projectId: "p", retryOptions: { autoRetry: false } }).bucket("b").file("f").getMetadata()
      .catch(told((error) => `${error.errors?.[0]?.reason ?? error.code}, ${RETRYABLE_ERR_FN_DEFAULT(error)}`)),
  Slack: (url) =>
    new WebClient("xoxb-dummy", {
      slackApiUrl: `${url}/api/`,
      retryConfig: { retries: 0 },
      rejectRateLimitedCalls: true,
      logLevel: "error",
    }).chat.postMessage({ channel: "c", text: "Hi" })
      .catch((error) => `${error.code}: ${error.retryAfter ?? error.statusCode ?? error.message}`),
  async Elasticsearch(node) {
    const client = new Elasticsearch({ node, maxRetries: 0 });
    let dropped;
    return await client.helpers.bulk({
      datasource: [{ title: "a" }],
      retries: 0,
      onDocument: () => ({ index: { _index: "books" } }),
      onDrop: ({ status }) => dropped = `dropped with ${status}`,
    }).then(() => dropped, told((error) => error.statusCode)).finally(() => client.close());
  },
  async MCP(url) {
    const client = new Mcp({ name: "test", version: "1" });
    return await client.connect(new StreamableHTTPClientTransport(new URL(url))).catch(told((error) => error.code))
      .finally(() => client.close());
  },
  GraphQL: (url) => graphql(url, "{ cart }").catch(told((error) => `${error.response.status}`)),
  async Connect(url) {
    const headers = { "content-type": "application/json", "connect-protocol-version": "1" };
    const answer = await fetch(`${url}/shop.v1.Stock/GetItem`, { method: "POST", headers, body: "{}" });
    const error = errorFromJson(await answer.json(), undefined, new Error("not in Connect's form"));
    return `${Code[error.code]}: ${error.message}`;
  },
};

const calls = JSON.parse(process.argv[2]).map(async ([name, url]) => {
  try {
    return String(await CALLS[name](url));
  } catch (error) {
    return `unexpected: ${error.message}`;
  }
});
console.log(`\n${JSON.stringify(await Promise.all(calls))}`);
