// A server on bare sockets that really fails, in the way that the first segment of a request's path names.
import { STATUS_CODES } from "node:http";
import net from "node:net";
import { TLSSocket } from "node:tls";
import { SWEEP_FAULTS } from "../../src/sweep/faults/list.ts";
import { situationOf } from "../../src/sweep/faults/situation.ts";
import { listening } from "../support/upstreams.ts";

const BODY = JSON.stringify({ status: "all is well" });

/** A healthy answer, as the sweep's faults want to see one. */
const SAMPLE = {
  method: "GET",
  url: "/",
  effect: "read",
  status: 200,
  grpcStatus: null,
  requestHeaders: ["authorization", "Bearer dummy"],
  responseHeaders: ["content-type", "application/json", "content-length", String(BODY.length)],
  responseBytes: BODY.length,
};

/** By name, the rule of each fault that such a call can meet, as a read or as a write, and whether it lasts. */
export function rulesFor(sample) {
  return Object.fromEntries(SWEEP_FAULTS.flatMap(({ name, form, course }) => {
    const { rule } = form(situationOf(sample)) ?? form(situationOf({ ...sample, effect: "write" })) ?? {};
    return rule ? [[name, { rule, lasts: course === "lasts" }]] : [];
  }));
}

export const RULES = rulesFor(SAMPLE);

const answering = (fault) => (socket) => socket.write(answer(RULES[fault].rule.fail));

function answer({ status = 200, headers = {}, body = BODY } = {}) {
  const text = typeof body === "string" ? body : JSON.stringify(body);
  const all = { "content-type": "application/json", ...headers, "content-length": text.length };
  const lines = Object.entries(all).map(([name, value]) => `${name}: ${value}\r\n`).join("");
  return `HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\n${lines}\r\n${text}`;
}

const FAILURES = {
  error: answering("error"),
  "rate-limit": answering("rate-limit"),
  reset: (_, tcp) => tcp.resetAndDestroy(),
  "lost-answer": (socket) => socket.end(),
  cut: (socket) => socket.end(answer().slice(0, -Math.ceil(BODY.length / 2))),
  hang: () => {},
  outage: answering("outage"),
  "one-way": (socket) => socket.end(),
  stall: (socket) => socket.write(answer().slice(0, 1 - BODY.length)),
  unauthorized: answering("unauthorized"),
  "not-found": answering("not-found"),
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
      const fails = !isHealthy && fault in FAILURES && (RULES[fault].lasts || !paths.includes(path));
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
