// node:http and node:https, and so every client that is built on them.
import type { Agent, ClientRequest } from "node:http";
import { Socket } from "node:net";
import process from "node:process";
import { isForProxy, originOf, reportUnswept, reportWhenConnected, sourceHere } from "../calls.ts";
import type { Call, Source } from "../call_info.ts";
import { guarded, watch, wrap } from "../guard.ts";
import { connectionOf, markAsProxied } from "../sockets/connection.ts";

type Request = ClientRequest & { timeout?: number };

/** What msw and nock give a request in place of a socket. */
type MockSocket = Socket & { passthrough(): void; respondWith(): unknown; originalSocket?: Socket };

// Fake timers may replace it.
const { nextTick } = process;

const sources = new WeakMap<Request, Source>();
const timeouts = new WeakMap<Request | Socket, number>();

function noteSource(request: Request): void {
  if (!sources.has(request)) sources.set(request, sourceHere());
}

/** node:http reads the proxy variables as it is loaded, so that has to wait until they are hidden. */
export function hookHttp(): void {
  const http: typeof import("node:http") = require("node:http");
  const agent = http.Agent.prototype as Agent & { addRequest(request: Request): void };
  // A request that waits for a free socket gets it in another request's callback.
  watch(agent, "addRequest", (_agent, request) => noteSource(request));
  watch(http.ClientRequest.prototype, "setTimeout", (request, ms) => timeouts.set(request, ms));
  watch(Socket.prototype, "setTimeout", (socket, ms) => timeouts.set(socket, ms));
  watch(http.ClientRequest.prototype, "onSocket", (request, socket) => {
    if (!socket) return;
    noteSource(request);
    // The agent's own limit only ends a socket that is idle.
    timeouts.delete(socket);
    if (isForProxy(request)) markAsProxied(connectionOf(socket));
    if ("passthrough" in socket) return followMock(request, socket as MockSocket);
    // It goes last among the listeners, since a client may set its time limit in one.
    const report = () => guarded(() => reportWhenConnected(socket, () => callOf(request, socket)));
    nextTick(() => request.once("socket", report));
  });
}

function callOf(request: Request, socket: Socket): Call {
  const connection = connectionOf(socket);
  const origin = connection?.port && !connection.isToProxy && !connection.obstacle
    ? originOf(request.protocol, connection.host, connection.port)
    : `${request.protocol}//${request.getHeader("host") ?? request.host}`;
  const timeoutMs = timeouts.get(request) || timeouts.get(socket) || request.timeout || undefined;
  return { ...sources.get(request)!, method: request.method, origin, path: request.path, timeoutMs };
}

/** Whether the mock answers, or lets the request through to a real socket, is decided once it has been written. */
function followMock(request: Request, mock: MockSocket): void {
  watch(mock, "respondWith", () => reportUnswept(callOf(request, mock), "a mock answers it inside the process"));
  wrap(mock, "passthrough", (passthrough) =>
    function (this: MockSocket) {
      passthrough.call(this);
      const socket = mock.originalSocket;
      if (socket) guarded(() => reportWhenConnected(socket, () => callOf(request, socket)));
    });
}
