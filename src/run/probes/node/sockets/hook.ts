import net from "node:net";
import { emit, plan } from "../channel.ts";
import { hookGrpcTls, nameBehind } from "../clients/grpc.ts";
import { hookHttp2 } from "../clients/http2.ts";
import { takeUndiciConnect } from "../clients/undici.ts";
import { guarded, watch, wrap } from "../guard.ts";
import { isNamedHost } from "../named_hosts.ts";
import { callSitesOf } from "../sites/stack.ts";
import { type Connection, connectionOf, markAsProxied, setConnection } from "./connection.ts";
import { connectAsRouted, type ConnectOptions } from "./redirect.ts";

/** The functions that open a socket for HTTP, as `file function`. */
const HTTP1 = /^(node|ext):\S*http\S* (\S*createSocket|ClientRequest)$|@mswjs.interceptors.* passthrough$/;
const HTTP2 = /^(node|ext):\S*http2\S* connect$/;
const GRPC = /@grpc.grpc-js.*transport\.js /;

const isPort = (port: number) => Number.isInteger(port) && port > 0 && port < 65536;

export function hookSockets(): void {
  wrap(net.Socket.prototype, "connect", (connect) =>
    function (this: net.Socket, ...args: unknown[]) {
      // net.connect hands its arguments over as one marked array.
      const given = Array.isArray(args[0]) ? args[0] : args;
      const options: ConnectOptions = typeof given[0] === "object"
        ? given[0]
        : { port: given[0], host: typeof given[1] === "string" ? given[1] : undefined };
      const connection = guarded(() => noteConnection(this, options));
      if (!connection) return Reflect.apply(connect, this, args);
      connectAsRouted(this, options, connection);
      const onConnect = given.at(-1);
      return typeof onConnect === "function" ? this.once("connect", onConnect) : this;
    });
  watch(net.Server.prototype, "listen", (_server, given: unknown) => {
    const port = Number(typeof given === "object" ? (given as net.ListenOptions | null)?.port : given);
    if (isPort(port)) emit({ type: "port", port, listens: true });
  });
}

/** Notes where a socket is going, and gives that if it is an HTTP client's, which is to be routed. */
function noteConnection(socket: net.Socket, options: ConnectOptions): Connection | undefined {
  // Bun starts TLS on an open socket with this method too.
  if (options.socket) return void setConnection(socket, connectionOf(options.socket as net.Socket));
  const undici = takeUndiciConnect();
  const [host, port] = [nameBehind(options.host || "localhost"), Number(options.port)];
  const connection: Connection = { socket, host, port, waiting: [], isIgnored: options.chaosDirect };
  const proxy = new URL(plan!.proxyUrl);
  connection.isToProxy = port === Number(proxy.port) && [proxy.hostname, "localhost"].includes(host);
  setConnection(socket, connection);
  if (options.path || !isPort(port)) {
    connection.obstacle = "it goes over a Unix socket";
    return;
  }
  if (connection.isIgnored) return;

  const callers = callSitesOf().map((site) => `${site.getFileName()} ${site.getFunctionName()}`);
  const isCalledBy = (pattern: RegExp) => callers.some((caller) => pattern.test(caller));
  const offers = (protocol: string) => String(options.ALPNProtocols).includes(protocol);
  const mayBeHttp2 = isCalledBy(HTTP2) || isCalledBy(GRPC) || offers("h2");
  if (mayBeHttp2) hookHttp2();
  if (isCalledBy(GRPC)) hookGrpcTls();
  if (connection.isToProxy) return;
  if (undici?.isToProxy) markAsProxied(connection);
  if (!(undici || mayBeHttp2 || isCalledBy(HTTP1) || offers("http/1.1") || isNamedHost(host, port))) {
    connection.obstacle = "its connection was opened outside its HTTP client";
    emit({ type: "port", port, listens: false });
    return;
  }
  // A socket that is used again has a state that only Node can reset.
  return socket.destroyed ? undefined : connection;
}
