import { Buffer } from "node:buffer";
import { once } from "node:events";
import http, { type IncomingMessage, type ServerOptions, ServerResponse } from "node:http";
import { type AddressInfo, Server as NetServer, type Socket } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { getRequestListener } from "@hono/node-server";
import { countDescriptor, hasDescriptorFor, outOfDescriptors } from "../base/descriptors.ts";
import { type Log, seldom } from "../base/log.ts";
import { closeGently } from "../http/close_gently.ts";
import { ProxyError } from "../http/failures.ts";
import { HeaderList } from "../http/header_list.ts";
import { errorReply } from "../http/message.ts";
import { headBytes, MAX_HEAD_BYTES } from "../http/wire.ts";
import { Connection } from "./connection.ts";
import { type Handler, type Listen, type Listener, type ListenOptions, REOPEN_MS } from "./link.ts";
import { SocketLink } from "./socket_link.ts";

/** Targets that the adapter refuses to make a `Request` of. The app reads the target from the link in any case. */
const NOT_A_URL = /^[^/]|\\|%2e/i;

/** Bursts of thousands of connections are normal in a load test. */
const BACKLOG = 8192;

/** How many pipelined requests one connection may have unanswered. A parser that has been fed cannot be told to wait. */
const MAX_PIPELINED = 1024;

/** Serves through `node:http`, which gives each request its raw head and its socket. */
export function listenOnSockets(warn: Log["warn"]): Listen {
  const warnSeldom = seldom(warn);
  return (handler, options) => listen(handler, options, warnSeldom);
}

async function listen(
  handler: Handler,
  { host, port, reusePort }: ListenOptions,
  warn: Log["warn"],
): Promise<Listener> {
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
    if (connection.admit(outgoing) > MAX_PIPELINED) {
      warn(`closed a connection that had more than ${MAX_PIPELINED} pipelined requests unanswered, which is the limit`);
      return connection.destroy();
    }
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
  // Deno accepts a whole burst before any of it can be turned away. If that uses up the descriptors, it stops accepting.
  let reopening: ReturnType<typeof setTimeout> | undefined;
  const reopenSoon = (): void => {
    if (!("Deno" in globalThis)) return;
    clearTimeout(reopening);
    reopening = setTimeout(() => {
      // The server's own `close` would end the idle connections too.
      NetServer.prototype.close.call(server);
      reopening = setTimeout(() => server.listen({ host, port: bound, reusePort, backlog: BACKLOG }));
    }, REOPEN_MS);
  };
  server.on("connection", (socket) => {
    if (connections.has(socket)) return;
    if (!hasDescriptorFor("client")) {
      warn(`turned a client away: ${outOfDescriptors()}`);
      socket.on("error", () => {}).write(overloaded(), () => socket.destroy());
      return reopenSoon();
    }
    countDescriptor(socket);
    connections.set(socket, new Connection(socket, () => connections.delete(socket)));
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
  const bound = (server.address() as AddressInfo).port;
  server.on("error", (error) => warn(`could not accept a client: ${error.message}`));

  return {
    port: bound,
    async close(graceMs): Promise<void> {
      clearTimeout(reopening);
      server.close();
      for (const deadline = performance.now() + graceMs; connections.size > 0; await sleep(10)) {
        const late = performance.now() >= deadline;
        for (const connection of connections.values()) if (late || connection.isIdle) connection.destroy();
      }
    },
  };
}

function overloaded(): Uint8Array {
  const { status, headers, body } = errorReply(new ProxyError("overloaded", outOfDescriptors()));
  const head = headBytes(`HTTP/1.1 ${status} Service Unavailable`, [...headers, ["connection", "close"]]);
  return Buffer.concat([head, body as Uint8Array]);
}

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
