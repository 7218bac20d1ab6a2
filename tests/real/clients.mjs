// Real clients, each set up well and badly. Run as: node clients.mjs '[[NAME, URL], …]'. All run side by side.
import process from "node:process";
import { ListQueuesCommand, SendMessageCommand, SQSClient } from "@aws-sdk/client-sqs";
import axios from "axios";
import axiosRetry from "axios-retry";
import got from "got";
import ky from "ky";
import OpenAI from "openai";
import Stripe from "stripe";

const ORDER = { cents: 500 };
const TIMEOUT_MS = 3000;
const post = { methods: ["post"], limit: 2 };

const viaKy = (url, more) =>
  ky.post(url, { json: ORDER, timeout: TIMEOUT_MS, retry: { ...post, retryOnTimeout: true }, ...more }).json();
const viaGot = (url, more) =>
  got.post(url, { json: ORDER, timeout: { request: TIMEOUT_MS }, retry: { methods: ["POST"] }, ...more });

function viaAxios(options) {
  const client = axios.create({ proxy: false, timeout: TIMEOUT_MS });
  axiosRetry(client, {
    retryCondition: () => true,
    retryDelay: axiosRetry.exponentialDelay,
    shouldResetTimeout: true,
    ...options,
  });
  return client;
}

function stripe(url, maxNetworkRetries) {
  const { hostname: host, port } = new URL(url);
  return new Stripe("sk_test_dummy", {
    host,
    port,
    protocol: "http",
    maxNetworkRetries,
    timeout: TIMEOUT_MS,
    telemetry: false,
  });
}

const batch = (url, options) =>
  new OpenAI({ baseURL: url, apiKey: "dummy", timeout: TIMEOUT_MS }).batches
    .create({ input_file_id: "file-1", endpoint: "/v1/embeddings", completion_window: "24h" }, options);

/** Its retry comes over a second later, and so is signed anew. */
function sqs(url, command) {
  const credentials = { accessKeyId: "dummy", secretAccessKey: "dummy" };
  const client = new SQSClient({
    endpoint: url,
    region: "us-east-1",
    credentials,
    useQueueUrlAsEndpoint: false,
    defaultsMode: "standard",
  });
  const pause = (next) => (args) =>
    next(args).catch((error) => new Promise((_, fail) => setTimeout(fail, 1100, error)));
  client.middlewareStack.add(pause, { step: "deserialize", priority: "high" });
  return client.send(command).finally(() => client.destroy());
}

const twice = (act) => act().catch(() => new Promise((go) => setTimeout(go, 200)).then(act));
const message = { QueueUrl: "q", MessageBody: "hi" };

function upload(more = {}) {
  const body = new FormData();
  for (const [name, value] of Object.entries({ ...more, file: new Blob(["x".repeat(20_000)]) })) {
    body.append(name, value);
  }
  return { body, retry: 0 };
}

const CLIENTS = {
  "ky with a key": (url) => viaKy(url, { headers: { "x-idempotency-key": "a" } }),
  "ky with a key in the body": (url) => viaKy(url, { json: { ...ORDER, idempotency_key: "a" } }),
  "ky with no key": (url) => viaKy(url),
  "ky with a fresh key in the body": (url) =>
    twice(() => viaKy(url, { json: { ...ORDER, idempotency_key: crypto.randomUUID() }, retry: 0 })),
  "ky uploading a form": (url) => twice(() => ky.post(url, upload())),
  "ky uploading a form with a key": (url) =>
    twice(() => ky.post(url, { ...upload(), headers: { "idempotency-key": "a" } })),
  "ky reading": (url) => ky(url).json(),
  "ky capping Retry-After": (url) => ky(url, { retry: { maxRetryAfter: 300 } }).json(),
  "got with a key": (url) => viaGot(url, { headers: { "paypal-request-id": "a" } }),
  "got with no key": (url) => viaGot(url),
  "got reading": (url) => got(url),
  "got with a fixed delay": (url) =>
    got(url, { retry: { calculateDelay: ({ attemptCount }) => attemptCount < 3 ? 100 : 0 } }),
  "axios-retry with a key": (url) => viaAxios().post(url, ORDER, { headers: { "idempotency-key": "a" } }),
  "axios-retry with no key": (url) => viaAxios().post(url, ORDER),
  "axios-retry reading": (url) => viaAxios().get(url),
  "axios-retry with a fixed delay": (url) => viaAxios({ retryDelay: () => 100 }).get(url),
  "Stripe with its own retries": (url) => stripe(url, 2).charges.create({ amount: 500 }),
  "Stripe in a retry loop": (url) => twice(() => stripe(url, 0).charges.create({ amount: 500 })),
  "OpenAI with a key": (url) => batch(url, { headers: { "idempotency-key": "a" } }),
  "OpenAI as it comes": (url) => batch(url),
  "OpenAI asking a model": (url) =>
    new OpenAI({ baseURL: url, apiKey: "dummy", timeout: TIMEOUT_MS }).chat.completions
      .create({ model: "mock", messages: [{ role: "user", content: "Hello" }] }),
  "SQS with a deduplication id": (url) => sqs(url, new SendMessageCommand({ ...message, MessageDeduplicationId: "a" })),
  "SQS sending": (url) => sqs(url, new SendMessageCommand(message)),
  "SQS listing": (url) => sqs(url, new ListQueuesCommand({})),
};

await Promise.all(JSON.parse(process.argv[2]).map(([name, url]) => CLIENTS[name](url)));
