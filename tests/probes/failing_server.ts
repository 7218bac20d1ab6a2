// A server on bare sockets that really fails, in the way that the first segment of a request's path names.
import { STATUS_CODES } from "node:http";
import net from "node:net";
import { TLSSocket } from "node:tls";
import { SWEEP_FAULTS } from "../../src/sweep/faults/list.ts";
import { listening } from "../support/upstreams.ts";

const BODY = JSON.stringify({ status: "all is well" });

/** A healthy answer, as the sweep's faults want to see one. */
const SAMPLE = {
  method: "GET",
  status: 200,
  requestHeaders: [],
  responseHeaders: ["content-type", "application/json", "content-length", String(BODY.length)],
};

export const ruleOf = (fault) => SWEEP_FAULTS[fault].rule(SAMPLE);

function answer({ status = 200, headers = {}, body = BODY } = {}) {
  const text = typeof body === "string" ? body : JSON.stringify(body);
  const all = { "content-type": "application/json", ...headers, "content-length": text.length };
  const lines = Object.entries(all).map(([name, value]) => `${name}: ${value}\r\n`).join("");
  return `HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\n${lines}\r\n${text}`;
}

const FAILURES = {
  error: (socket) => socket.write(answer(ruleOf("error").fail)),
  "rate-limit": (socket) => socket.write(answer(ruleOf("rate-limit").fail)),
  reset: (_, tcp) => tcp.resetAndDestroy(),
  "lost-answer": (socket) => socket.end(),
  cut: (socket) => socket.end(answer().slice(0, -Math.ceil(BODY.length / 2))),
  hang: () => {},
  outage: (socket) => socket.write(answer(ruleOf("outage").fail)),
};

export const FAULTS = Object.keys(FAILURES);

/** Fails each path's first request, and in an outage every one, unless `isHealthy`. `paths` has one for each request. */
export async function startFailingServer(t, identity, isHealthy) {
  const paths = [];
  const server = net.createServer((tcp) => {
    const socket = identity ? new TLSSocket(tcp, { isServer: true, ...identity }) : tcp;
    let unread = "";
    socket.on("error", () => {}).on("data", (data) => {
      unread += data.toString("latin1");
      if (!isWhole(unread)) return;
      const path = unread.split(" ")[1];
      const fault = path.split("/")[1];
      const fails = !isHealthy && fault in FAILURES && (SWEEP_FAULTS[fault].lasts || !paths.includes(path));
      unread = "";
      paths.push(path);
      if (fails) FAILURES[fault](socket, tcp);
      else socket.write(answer());
    });
  });
  return { ...await listening(t, server), paths };
}

function isWhole(request) {
  const end = request.indexOf("\r\n\r\n");
  if (end < 0) return false;
  const head = request.slice(0, end);
  if (/^transfer-encoding: *chunked/im.test(head)) return request.endsWith("\r\n0\r\n\r\n");
  return request.length >= end + 4 + Number(/^content-length: *(\d+)/im.exec(head)?.[1] ?? 0);
}
