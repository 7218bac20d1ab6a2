import { setTimeout as sleep } from "node:timers/promises";
import { atMost } from "../../base/deadline.ts";
import { keepShape } from "../../base/runtime/keep_shape.ts";
import { Cut } from "../http/failures.ts";
import { MESSAGE_LIMIT } from "../http/tunnel.ts";
import { UNWRITTEN_BYTES, WebPeer, type WebSocketLike } from "../websocket/web_peer.ts";
import { type Handler, type Listen, type Listener, type ListenOptions, REOPEN_MS } from "./link.ts";
import { type Upgrade, WebLink } from "./web_link.ts";

/** Serves through the runtime's own web-standard server. `headers` are added to every proxied response. */
export function listenOnEdge(headers: Record<string, string>): Listen {
  // deno-lint-ignore require-await -- a busy port throws, and a listener reports that by rejecting
  return async (handler, options) => {
    if ("Deno" in globalThis) return onDeno(handler, options, headers);
    if ("Bun" in globalThis) return onBun(handler, options, headers);
    throw new Error("the edge listener needs Deno or Bun; use --listener socket");
  };
}

function onDeno(handler: Handler, { host, port, reusePort }: ListenOptions, headers: Record<string, string>): Listener {
  const stop = new AbortController();
  const options = {
    hostname: host,
    port,
    ...reusePort && { reusePort },
    signal: stop.signal,
    automaticCompression: false,
    onListen(): void {},
    onError(error: unknown): Response {
      if (!(error instanceof Cut)) console.error(error);
      return new Response(null, { status: 500 });
    },
  };
  const serve: Deno.ServeHandler<Deno.NetAddr> = (request, info) => {
    const { remoteAddr } = keepShape(info);
    const upgrade: Upgrade = (protocol) => {
      const { socket, response } = Deno.upgradeWebSocket(request, { protocol, idleTimeout: 0 });
      const peer = WebPeer.of(socket);
      return {
        response,
        peer: new Promise((open, fail) => Object.assign(socket, { onopen: () => open(peer), onerror: fail })),
      };
    };
    const link = new WebLink(request, { ip: remoteAddr.hostname, port: remoteAddr.port, upgrade, headers });
    return handler(request, { link });
  };
  let server = Deno.serve(options, serve);
  let closed = false;
  // `DENO_SERVE_ADDRESS` may put it on a unix socket, which has no port.
  options.port = server.addr.port ?? port;
  // Deno's server ends when an accept fails, as it does while the process is out of file descriptors.
  const keepServing = async (): Promise<void> => {
    while (await server.finished.then(() => false, () => true)) {
      await sleep(REOPEN_MS);
      if (closed) return;
      server = await Promise.resolve().then(() => Deno.serve(options, serve)).catch(() => server);
    }
  };
  keepServing();
  return {
    port: options.port,
    async close(graceMs): Promise<void> {
      closed = true;
      if (graceMs > 0) return await atMost(graceMs, server.shutdown());
      stop.abort();
    },
  };
}

interface BunSocket extends WebSocketLike {
  data: { peer?: WebPeer; opened(peer: WebPeer): void };
}

interface BunServer {
  port: number;
  requestIP(request: Request): { address: string; port: number } | null;
  upgrade(request: Request, options: { data: BunSocket["data"]; headers?: Record<string, string> }): boolean;
  stop(force?: boolean): Promise<void>;
}

declare const Bun: { serve(options: object): BunServer };

function onBun(handler: Handler, { host, port, reusePort }: ListenOptions, headers: Record<string, string>): Listener {
  const server: BunServer = Bun.serve({
    hostname: host,
    port,
    reusePort: reusePort ?? false,
    idleTimeout: 0,
    maxRequestBodySize: Number.MAX_SAFE_INTEGER,
    development: false,
    fetch(request: Request): Response | Promise<Response> {
      const upgrade: Upgrade = (protocol) => ({
        // Bun answers the handshake itself, and ignores this.
        response: new Response(null),
        peer: new Promise((opened, fail) => {
          const accepted = protocol ? { "sec-websocket-protocol": protocol } : undefined;
          if (!server.upgrade(request, { data: { opened }, headers: accepted })) fail(new Error("not a handshake"));
        }),
      });
      const client = server.requestIP(request);
      return handler(request, {
        link: new WebLink(request, { ip: client?.address, port: client?.port, upgrade, headers }),
      });
    },
    websocket: {
      idleTimeout: 0,
      maxPayloadLength: MESSAGE_LIMIT,
      // Bun drops messages beyond this, so it must be more than a peer ever leaves unwritten.
      backpressureLimit: 2 * (MESSAGE_LIMIT + UNWRITTEN_BYTES),
      open: (socket: BunSocket) => socket.data.opened(socket.data.peer = new WebPeer(socket)),
      message: (socket: BunSocket, message: string | Uint8Array) => socket.data.peer!.received(message),
      close: (socket: BunSocket, code: number, reason: string) => socket.data.peer!.closed(code, reason),
    },
  });
  return {
    port: server.port,
    async close(graceMs): Promise<void> {
      await atMost(graceMs, server.stop());
      await atMost(100, server.stop(true));
    },
  };
}
