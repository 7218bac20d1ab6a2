// Prints what a client can tell of its connections, which is to be the same with the probe as without.
import { execFileSync } from "node:child_process";
import dns from "node:dns";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import http from "node:http";
import net from "node:net";
import { tmpdir } from "node:os";
import process from "node:process";
import { mock } from "node:test";
import { setImmediate } from "node:timers";
import { start } from "./servers.mjs";

let connections = 0;
const server = http.createServer((request, response) => response.end(request.rawHeaders.join()));
const url = await start(server.on("connection", () => connections++));
const { port } = server.address();

async function show(name, promise) {
  const result = await promise.catch((error) => [error.name, error.code, error.message, error.cause?.message]);
  console.log(name, JSON.stringify(result).replaceAll(port, "PORT"));
}

function get(path, options, act = () => {}) {
  const events = [];
  return new Promise((resolve, reject) => {
    const request = http.get({ host: "127.0.0.1", port, path, agent: false, ...options }, async (response) => {
      const { remoteAddress, remotePort } = response.socket;
      resolve([events, remoteAddress, remotePort, request.reusedSocket, `${await response.toArray()}`]);
    });
    request.on("error", reject).on("socket", (socket) => {
      events.push(socket.connecting, socket.pending);
      for (const name of ["lookup", "connect", "ready"]) socket.once(name, () => events.push(name));
    });
    act(request);
  });
}

await show("plain", get("/plain"));
await show("fetch", fetch(`${url}/fetch`).then((response) => response.text()));
const agent = new http.Agent({ keepAlive: true });
connections = 0;
for (const name of ["first", "again"]) await show(name, get(`/${name}`, { agent }));
console.log("connections", connections);

let lookups = 0;
const lookup = (...args) => (lookups++, dns.lookup(...args));
await show("lookup", get("/lookup", { host: "localhost", family: 4, lookup }).then((seen) => [lookups, seen]));
const both = (_host, _options, done) =>
  setImmediate(done, null, [{ address: "::1", family: 6 }, { address: "127.0.0.1", family: 4 }]);
await show("families", get("/families", { host: "localhost", autoSelectFamily: true, lookup: both }));
const forbid = (_host, _options, done) => done(new Error("forbidden"));
await show("forbidden", get("/forbidden", { host: "localhost", lookup: forbid }));
await show("no agent", get("/no-agent", { agent: undefined, createConnection: net.createConnection }));

await show("refused", get("/refused", { port: 2 }));
await show("fetch refused", fetch("http://127.0.0.1:2/fetch-refused"));
await show("destroyed", get("/destroyed", {}, (request) => request.destroy()));
await show("socket destroyed", get("/gone", {}, (request) => request.on("socket", (socket) => socket.destroy())));
const controller = new AbortController();
await show("aborted", get("/aborted", { signal: controller.signal }, () => process.nextTick(() => controller.abort())));
await show("bad option", get("/bad", { localAddress: "nonsense" }));

mock.timers.enable();
await show("fake timers", get("/fake-timers"));
mock.timers.reset();

const raw = net.connect(port, "127.0.0.1");
const [[accepted]] = await Promise.all([once(server, "connection"), once(raw, "connect")]);
console.log("raw", accepted.remotePort === raw.localPort);
raw.destroy();

const folder = mkdtempSync(`${tmpdir()}/socket-`);
const local = http.createServer((_, response) => response.end("local")).listen(`${folder}/s`);
await show("unix", get("/unix", { socketPath: `${folder}/s` }));
local.close(() => rmSync(folder, { recursive: true }));
await show("own proxy", get("http://api.pay.test/proxied"));

console.log(fetch.name, fetch.length, execFileSync("echo", ["child"], { encoding: "utf8" }));
// It ends only if nothing of the probe's keeps it alive.
server.close().closeAllConnections();
