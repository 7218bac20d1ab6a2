// The program of tests/probes/differential.ts.
import { readFileSync } from "node:fs";
import http from "node:http";
import https from "node:https";
import process from "node:process";
import { setTimeout as sleep } from "node:timers/promises";
import { SendMessageCommand, SQSClient } from "@aws-sdk/client-sqs";
import axios from "axios";
import got from "got";
import ky from "ky";
import fetch3 from "node-fetch";
import fetch2 from "node-fetch2";
import OpenAI from "openai";
import Stripe from "stripe";
import superagent from "superagent";
import undici from "undici";

const timeout = Number(process.env.TIMEOUT_MS);
const ca = readFileSync(process.env.CA_FILE, "utf8");

const bodyOf = (method) => method === "POST" ? "x" : undefined;
const init = (method) => ({ method, body: bodyOf(method), signal: AbortSignal.timeout(timeout) });
const read = async (response) => [response.status, await response.text()];

/** Each gets a case's own pools, and gives a function that makes a call. */
const CLIENTS = {
  fetch: () => (method, url) => fetch(url, init(method)).then(read),
  ky: () => (method, url) => ky(url, { method, body: bodyOf(method), timeout }).then(read),
  undici: ({ dispatcher }) => async (method, url) => {
    const { statusCode, body } = await undici.request(url, { ...init(method), dispatcher });
    return [statusCode, await body.text()];
  },
  http: ({ agent }) => (method, url) =>
    new Promise((resolve, reject) => {
      const done = (response) => response.toArray().then((body) => resolve([response.statusCode, `${body}`]), reject);
      (url.startsWith("https") ? https : http).request(url, { ...init(method), agent }, done).on("error", reject).end();
    }),
  axios: ({ agent }) => async (method, url) =>
    (await axios(url, { method, data: bodyOf(method), timeout, httpAgent: agent, httpsAgent: agent })).data,
  got: ({ agent }) => (method, url) =>
    got(url, {
      method,
      body: bodyOf(method),
      timeout: { request: timeout },
      agent: { http: agent, https: agent },
      retry: { backoffLimit: 50 },
    }).text(),
  fetch2: ({ agent }) => (method, url) => fetch2(url, { method, body: bodyOf(method), timeout, agent }).then(read),
  fetch3: ({ agent }) => (method, url) => fetch3(url, { ...init(method), agent }).then(read),
  superagent: ({ agent }) => async (method, url) =>
    (await superagent(method, url).agent(agent).timeout(timeout).retry(1)).text,
  openai: () => (method, url) => new OpenAI({ apiKey: "dummy", timeout })[method.toLowerCase()](url),
  stripe: ({ agent }) => (method, url) => {
    const { hostname: host, port, protocol, pathname } = new URL(url);
    const stripe = new Stripe("sk_test_dummy", {
      host,
      port,
      protocol: protocol.slice(0, -1),
      timeout,
      httpAgent: agent,
    });
    return stripe.rawRequest(method, pathname, method === "POST" ? {} : undefined);
  },
  aws: ({ agent }) => (_method, url) => {
    const client = new SQSClient({
      endpoint: new URL(url).origin,
      region: "eu-west-1",
      md5: false,
      credentials: { accessKeyId: "dummy", secretAccessKey: "dummy" },
      requestHandler: { httpAgent: agent, httpsAgent: agent, socketTimeout: timeout },
    });
    const aim = (next) => (args) => (args.request.path = new URL(url).pathname, next(args));
    client.middlewareStack.add(aim, { step: "build" });
    return client.send(new SendMessageCommand({ MessageBody: "x" })).then(({ $metadata }) => $metadata.attempts);
  },
};

const describe = (error) =>
  error &&
  { type: error.name, code: error.code, message: error.message, cause: describe(error.cause ?? error.errors?.[0]) };

async function play({ id, client, method, url, warmUpUrl }) {
  const agent = new (url.startsWith("https") ? https : http).Agent({ keepAlive: true, ca });
  const call = CLIENTS[client]({ agent, dispatcher: new undici.Agent({ connect: { ca } }) });
  // undici frees a connection only a moment after its answer.
  if (warmUpUrl) await call("GET", warmUpUrl).then(() => sleep(20));
  // Some clients have no limit for a body that stalls.
  const patience = id.startsWith("/stall/") ? [sleep(2 * timeout, "still waiting")] : [];
  const outcome = await Promise.race([call(method, url), ...patience])
    .then((result) => ({ result }), (error) => ({ error: describe(error) }));
  console.log(JSON.stringify({ id, ...outcome }));
}

// The proxy makes its certificates for the first call that needs one, which has no time limit here.
for (const { url } of JSON.parse(process.env.CASES).filter(({ id }) => /^\/none\/\w+\/GET\/https\/new/.test(id))) {
  await new Promise((done) => https.get(new URL("/warm-up", url), { ca, agent: false }, (it) => done(it.resume())));
}

// Only a few cases compute at once, so that a busy machine times none out. Those that wait come first, and overlap.
const waits = ({ id }) => /^\/(hang|stall|rate-limit)\//.test(id);
const [queue, played] = [JSON.parse(process.env.CASES).sort((a, b) => waits(b) - waits(a)), []];
await Promise.all(Array.from({ length: 6 }, async () => {
  for (let next; (next = queue.shift());) {
    played.push(play(next));
    await Promise.race([played.at(-1), sleep(waits(next) ? 150 : 400)]);
  }
}));
await Promise.all(played);
process.exit();
