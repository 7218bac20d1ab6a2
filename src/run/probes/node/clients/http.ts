// node:http and node:https, and so every client that is built on them.
import type { Agent, ClientRequest } from "node:http";
import { Socket } from "node:net";
import process from "node:process";
import { isForProxy, originOf, reportUnswept, reportWhenConnected, sourceHere } from "../calls.ts";
import type { Call, Source } from "../call_info.ts";
import { guarded, watch, wrap } from "../guard.ts";
import { type Mock, MockedRequest } from "../mocks/http.ts";
import { LET_THROUGH, mayBeReal } from "../mocks/sockets.ts";
import { callSitesOf } from "../sites/stack.ts";
import { connectionOf, markAsProxied } from "../sockets/connection.ts";

type Request = ClientRequest & { timeout?: number };

/** What msw and nock give a request in place of a socket. */
type MockSocket = Socket & { passthrough(): void; originalSocket?: Socket };

/** nock 13 makes a request of its own, with no agent. */
type NockRequest = Request & { options: { proto: string; host: string; timeout?: number } };

let RealRequest: typeof ClientRequest;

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
  RealRequest = http.ClientRequest;
  followNock13();
  // A request that waits for a free socket gets it in another request's callback.
  watch(agent, "addRequest", (_agent, request) => noteSource(request));
  watch(http.ClientRequest.prototype, "setTimeout", (request, ms) => timeouts.set(request, ms));
  watch(Socket.prototype, "setTimeout", (socket, ms) => timeouts.set(socket, ms));
  wrap(http.ClientRequest.prototype, "onSocket", (onSocket) =>
    function (this: Request, ...args: [Socket]) {
      const give = () => Reflect.apply(onSocket, this, args);
      if (!args[0] || !guarded(() => followSocket(this, args[0], give))) return give();
    });
}

/** Gives true if it has taken `give` over, which gives the request its socket. */
function followSocket(request: Request, socket: Socket, give: () => void): boolean | void {
  noteSource(request);
  // The agent's own limit only ends a socket that is idle.
  timeouts.delete(socket);
  const connection = connectionOf(socket);
  if (isForProxy(request)) markAsProxied(connection);
  if ("passthrough" in socket) return followMock(request, socket as MockSocket);
  if (connection?.isMock) {
    const isMocked = () => {
      if (mayBeReal(connection)) reportUnswept(callOf(request, socket), LET_THROUGH, { goesOut: true });
      return !mayBeReal(connection);
    };
    return adopt(request, () => callOf(request, socket), isMocked)?.withholds(socket, give);
  }
  // It goes last among the listeners, since a client may set its time limit in one.
  const report = () => guarded(() => reportWhenConnected(socket, () => callOf(request, socket)));
  nextTick(() => request.once("socket", report));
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
  let isLetThrough = false;
  adopt(request, () => callOf(request, mock), () => !isLetThrough);
  wrap(mock, "passthrough", (passthrough) =>
    function (this: MockSocket) {
      isLetThrough = true;
      passthrough.call(this);
      const socket = mock.originalSocket;
      if (socket) guarded(() => reportWhenConnected(socket, () => callOf(request, socket)));
    });
}

/** The last thing that nock does to a request of its own is to set this. Later releases make one only for their own use. */
function followNock13(): void {
  Object.defineProperty(RealRequest.prototype, "flushHeaders", {
    configurable: true,
    get: () => Object.getPrototypeOf(RealRequest.prototype).flushHeaders,
    set(this: NockRequest, value: unknown) {
      Object.defineProperty(this, "flushHeaders", { value, configurable: true, writable: true, enumerable: true });
      guarded(() => {
        const callers = callSitesOf().map((site) => `${site.getFileName()} ${site.getFunctionName()}`).join();
        if (!callers.includes("attachToReq") || /convertFetchRequest|@mswjs/.test(callers)) return;
        const source = sourceHere();
        const callOf = (): Call => {
          const { method, path, options: { proto, host, timeout } } = this;
          const timeoutMs = timeouts.get(this) || timeout || undefined;
          return { ...source, method, path, origin: new URL(`${proto}://${host}`).origin, timeoutMs };
        };
        adopt(this, callOf, (response) => !connectionOf(response?.socket));
      });
    },
  });
}

function adopt(request: Request, callOf: Mock["callOf"], isMocked: Mock["isMocked"]): MockedRequest | undefined {
  if (request.writableLength === 0) return new MockedRequest(request, { RealRequest, callOf, isMocked });
  reportUnswept(callOf(), "a mock stands in for its socket, which it had to wait for");
}
