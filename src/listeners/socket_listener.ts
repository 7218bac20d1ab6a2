import { once } from "node:events";
import http, { type IncomingMessage, type ServerOptions, ServerResponse } from "node:http";
import type { AddressInfo, Socket } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { getRequestListener } from "@hono/node-server";
import { closeGently } from "../http/close_gently.ts";
import { HeaderList } from "../http/header_list.ts";
import { headBytes, MAX_HEAD_BYTES } from "../http/wire.ts";
import { Connection } from "./connection.ts";
import type { Listen } from "./link.ts";
import { SocketLink } from "./socket_link.ts";

/** Targets that the adapter refuses to make a `Request` of. The app reads the target from the link in any case. */
const NOT_A_URL = /^[^/]|\\|%2e/i;

/** Bursts of thousands of connections are normal in a load test. */
const BACKLOG = 8192;

/** Serves through `node:http`, which gives each request its raw head and its socket. */
export const listenOnSockets: Listen = async (handler, { host, port, reusePort }) => {
  const connections = new Map<Socket, Connection>();
  let link: SocketLink;
  // The adapter calls back before it returns, so `link` is still this request's.
  const adapter = getRequestListener((request) => handler(request, { link }), {
    hostname: "localhost",
    overrideGlobalObjects: false,
    autoCleanupIncoming: false,
  });
  const serve = (incoming: IncomingMessage, outgoing: ServerResponse, websocket = false): void => {
    const connection = connections.get(incoming.socket);
    if (!connection) return void incoming.socket.destroy();
    link = new SocketLink(incoming, outgoing, connection, websocket);
    if (NOT_A_URL.test(link.target)) incoming.url = "/";
    adapter(incoming, outgoing);
  };

  // Every timer is off: a fault may hold a request for hours, and a keep-alive hint is a header that nobody asked for.
  const options = {
    requestTimeout: 0,
    headersTimeout: 0,
    keepAliveTimeout: 0,
    requireHostHeader: false,
    maxHeaderSize: MAX_HEAD_BYTES,
    noDelay: true,
    shouldUpgradeCallback: (incoming: IncomingMessage) => incoming.method === "CONNECT" || isWebSocket(incoming),
  };
  const server = http.createServer(options as ServerOptions, serve);
  server.keepAliveTimeout = 0;
  server.maxHeadersCount = 0;
  server.on("connection", (socket) => {
    if (!connections.has(socket)) connections.set(socket, new Connection(socket, () => connections.delete(socket)));
  });
  // The 100 is sent only when the body is wanted, so that a drop sends no byte.
  server.on("checkContinue", serve).on("checkExpectation", serve);
  server.on("connect", (_, socket) => {
    const headers = new HeaderList(["x-chaos-error", "bad-target", "content-length", "0", "connection", "close"]);
    closeGently(socket.on("error", () => {}), headBytes("HTTP/1.1 400 Not a forward proxy", headers));
  });
  server.on("upgrade", (incoming, _, head) => {
    const { socket } = incoming;
    socket.on("error", () => {});
    if (head.length > 0) socket.unshift(head);
    if (isWebSocket(incoming)) return serve(incoming, responseOn(incoming), true);
    // Node 20 has no shouldUpgradeCallback, so there an offer such as h2c is taken out and the request parsed again.
    const headers = new HeaderList(incoming.rawHeaders);
    headers.delete("upgrade");
    socket.unshift(headBytes(`${incoming.method} ${incoming.url} HTTP/${incoming.httpVersion}`, headers));
    server.emit("connection", socket);
  });
  await once(server.listen({ host, port, reusePort, backlog: BACKLOG }), "listening");
  // Such as running out of file descriptors on accept, which passes.
  server.on("error", () => {});

  return {
    port: (server.address() as AddressInfo).port,
    async close(graceMs): Promise<void> {
      server.close();
      for (const deadline = performance.now() + graceMs; connections.size > 0; await sleep(10)) {
        const late = performance.now() >= deadline;
        for (const connection of connections.values()) if (late || connection.isIdle) connection.destroy();
      }
    },
  };
};

/** Any other upgrade is declined: after `h2c`, requests would pass where no rule could see them. */
function isWebSocket({ method, headers }: IncomingMessage): boolean {
  return method === "GET" && headers.upgrade?.toLowerCase() === "websocket";
}

/** For a handshake that gets an ordinary response. */
function responseOn(incoming: IncomingMessage): ServerResponse {
  const outgoing = new ServerResponse(incoming);
  outgoing.shouldKeepAlive = false;
  outgoing.assignSocket(incoming.socket);
  return outgoing.on("finish", () => closeGently(incoming.socket));
}
