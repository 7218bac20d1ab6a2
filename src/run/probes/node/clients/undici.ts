// Node's own `fetch` and the undici package, which publish on the same channels.
import channels from "node:diagnostics_channel";
import type { Socket } from "node:net";
import { isConnectError, isForProxy, reportCall, reportOn, sourceHere } from "../calls.ts";
import type { Call, Source } from "../call_info.ts";
import { guarded, wrap } from "../guard.ts";
import { continueFrom } from "../sites/trail.ts";
import { currentFetch } from "./fetch.ts";
import { expectStream } from "./http2.ts";
import { shortest } from "./timeouts.ts";

interface Request {
  origin: string | URL;
  method: string;
  path: string;
  headersTimeout?: number;
}

interface Message {
  request: Request;
  socket: Socket & { alpnProtocol?: string };
  error: unknown;
  connectParams: { protocol: string; host: string };
}

interface Dispatcher {
  dispatch(options: unknown, handler: object): boolean;
}

const DEFAULT_TIMEOUT_MS = 300_000;

const sources = new WeakMap<object, Source>();
const sent = new WeakSet<Request>();
const proxies = new Set<string>();
let dispatching: Source | undefined;
let given: Source | undefined;
let connecting: { isToProxy: boolean } | undefined;
let hasLookedForPools = false;

/** Whether undici is opening the socket that is being opened now. */
export function takeUndiciConnect(): typeof connecting {
  const taken = connecting;
  connecting = undefined;
  return taken;
}

/** The request that `dispatch` makes is this call's. */
export function dispatchFor(source: Source, dispatch: () => void): void {
  const outer = dispatching;
  dispatching = given = source;
  try {
    dispatch();
  } finally {
    [dispatching, given] = [outer, undefined];
  }
}

export function hookUndici(): void {
  const on = (name: string, listener: (message: Message) => void) =>
    channels.subscribe(`undici:${name}`, (message) => guarded(() => listener(message as Message)));
  on("request:create", ({ request }) => {
    if (!hasLookedForPools) followPools();
    if (isForProxy(request)) proxies.add(new URL(request.origin).origin);
    sources.set(request, dispatching ?? currentFetch() ?? sourceHere());
  });
  on("client:beforeConnect", ({ connectParams: { protocol, host } }) => {
    connecting = { isToProxy: proxies.has(`${protocol}//${host}`) };
    Promise.resolve().then(takeUndiciConnect);
  });
  on("client:sendHeaders", ({ request, socket }) => {
    sent.add(request);
    if (socket.alpnProtocol === "h2") expectStream(callOf(request, socket));
    else reportOn(socket, callOf(request, socket));
  });
  // These run as callbacks of a socket that some earlier request opened, and undici's own retries start from them.
  on("request:headers", ({ request }) => continueFrom(sources.get(request)?.trail));
  on("request:error", ({ request, error }) => {
    continueFrom(sources.get(request)?.trail);
    if (!sent.has(request) && !isForProxy(request) && isConnectError(error)) reportCall(callOf(request));
  });
}

/** undici keeps its state under symbols that it does not export. */
function hidden(target: object | undefined, description: string): unknown {
  const key = Object.getOwnPropertySymbols(target ?? {}).find((symbol) => symbol.description === description);
  return key && Reflect.get(target!, key);
}

function globalDispatcher(): Dispatcher | undefined {
  return [2, 1].map((version) => Reflect.get(globalThis, Symbol.for(`undici.globalDispatcher.${version}`))).find(
    Boolean,
  );
}

function callOf(request: Request, socket?: Socket): Call {
  const source = sources.get(request)!;
  const limit = request.headersTimeout ?? hidden(hidden(socket, "client") as object, "headers timeout") as number;
  // A signal that cannot be seen into is likelier to end the wait than undici's default is.
  const isUnknown = source.timeoutMs === undefined && limit === DEFAULT_TIMEOUT_MS;
  const timeoutMs = isUnknown
    ? undefined
    : shortest(source.timeoutMs, limit) ?? (limit === 0 ? source.timeoutMs : undefined);
  const isLastResort = timeoutMs === DEFAULT_TIMEOUT_MS && !source.timeoutMs && request.headersTimeout == null;
  const { method, origin, path } = request;
  return { ...source, method, origin: new URL(origin).origin, path, timeoutMs, isLastResort };
}

/** A full pool keeps a request's handler, and makes the request later, in another request's callback. */
function followPools(): void {
  hasLookedForPools = true;
  let base = globalDispatcher();
  while (base && !(Object.hasOwn(base, "dispatch") && Object.hasOwn(base, "closed"))) {
    base = Object.getPrototypeOf(base);
  }
  if (!base) return;
  wrap(base, "dispatch", (dispatch) =>
    function (this: Dispatcher, options: unknown, handler: object) {
      const outer = dispatching;
      guarded(() => {
        if (Object(handler) !== handler) return;
        dispatching = sources.get(handler) ?? given ?? currentFetch() ?? sourceHere();
        sources.set(handler, dispatching);
      });
      try {
        return dispatch.call(this, options, handler);
      } finally {
        dispatching = outer;
      }
    });
}
