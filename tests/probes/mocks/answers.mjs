// Each client writes once, and once more if that fails. Its mock answers once, and must have counted one call.
import assert from "node:assert/strict";
import process from "node:process";
import { setImmediate as nextTurn, setTimeout as sleep } from "node:timers/promises";

const [ORIGIN, ORDER] = ["https://api.test", { id: "o1" }];
const LIMIT_MS = Number(process.env.LIMIT_MS ?? 15_000);
const URL = `${ORIGIN}/orders`;

async function read(response) {
  if (!response.ok) throw new Error(response.status);
  return await response.json();
}

const CLIENTS = {
  fetch: async () => read(await fetch(URL, { method: "POST", body: "{}", signal: AbortSignal.timeout(LIMIT_MS) })),
  /** It stops waiting, and leaves its request open. */
  racing: () => Promise.race([CLIENTS.patient(), sleep(LIMIT_MS).then(() => Promise.reject(new Error("late")))]),
  patient: async () => read(await fetch(URL, { method: "POST", body: "{}" })),
  async form() {
    const body = new FormData();
    body.set("nonce", crypto.randomUUID());
    return await read(await fetch(URL, { method: "POST", body }));
  },
  axios: async () => (await (await import("axios")).default.post(URL, {}, { timeout: LIMIT_MS })).data,
  async http() {
    const { default: https } = await import("node:https");
    const response = await new Promise((resolve, reject) => {
      const request = https.request(URL, { method: "POST", timeout: LIMIT_MS }, resolve).on("error", reject);
      request.on("timeout", () => request.destroy(new Error("late"))).write("{");
      request.end("}");
    });
    const text = (await response.toArray()).join("");
    if (response.statusCode !== 200) throw new Error(response.statusCode);
    return JSON.parse(text);
  },
  async request() {
    const { statusCode, body } = await (await import(name)).request(URL, { method: "POST", headersTimeout: LIMIT_MS });
    const text = await body.text();
    if (statusCode !== 200) throw new Error(statusCode);
    return JSON.parse(text);
  },
};

/** Each gives a function that sets one answer up. */
const MOCKS = {
  async nock(count) {
    const { default: nock } = await import(name);
    nock.disableNetConnect();
    nock.emitter.on("no match", count);
    return () => nock(ORIGIN).post("/orders").reply(200, () => (count(), ORDER));
  },
  async msw(count) {
    const [{ http }, { setupServer }] = [await import(name), await import(`${name}/node`)];
    const server = setupServer();
    server.listen({ onUnhandledRequest: "error", onUnhandledFrame: "error" });
    return () => server.use(http.post(URL, () => (count(), Response.json(ORDER)), { once: true }));
  },
  async undici(count) {
    const { MockAgent, setGlobalDispatcher } = await import(name);
    const agent = new MockAgent();
    agent.disableNetConnect();
    setGlobalDispatcher(agent);
    return () => agent.get(ORIGIN).intercept({ path: "/orders", method: "POST" }).reply(200, () => (count(), ORDER));
  },
};

const [name, ...clients] = process.argv.slice(2);
let calls = 0;
const expect = await MOCKS[name.replace(/\d+$/, "")](() => calls++);
await nextTurn();
for (const client of clients) {
  expect();
  const attempt = async () => (await CLIENTS[client]()).id;
  console.log(`${client}: ${await attempt().catch(async (error) => `${error.message} ${await attempt()}`)}`);
  assert.equal(calls--, 1);
}
process.exit();
