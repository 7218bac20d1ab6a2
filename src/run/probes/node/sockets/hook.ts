import net from "node:net";
import { emit, plan } from "../channel.ts";
import { hookGrpcTls, nameBehind } from "../clients/grpc.ts";
import { hookHttp2 } from "../clients/http2.ts";
import { takeUndiciConnect } from "../clients/undici.ts";
import { guarded, watch, wrap } from "../guard.ts";
import { noteSocket } from "../mocks/sockets.ts";
import { isNamedSocket } from "../named_hosts.ts";
import { type Connection, connectionOf, markAsProxied, setConnection } from "./connection.ts";
import { ledIfNamed } from "./named_sockets.ts";
import { type ConnectOptions, hostOf, openerOf, readArguments } from "./opening.ts";
import { connectAsRouted } from "./redirect.ts";

const isPort = (port: number) => Number.isInteger(port) && port > 0 && port < 65536;

export function hookSockets(): void {
  wrap(net.Socket.prototype, "connect", (connect) =>
    function (this: net.Socket, ...args: unknown[]) {
      const { options, onConnect } = readArguments(args);
      const connection = guarded(() => noteConnection(this, options));
      if (!connection) return Reflect.apply(connect, this, connectionOf(this)?.isMock ? args : ledIfNamed(args));
      connectAsRouted(this, options, connection);
      return onConnect ? this.once("connect", onConnect) : this;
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
  const [host, port] = [nameBehind(hostOf(options)), Number(options.port)];
  const connection: Connection = { socket, host, port, waiting: [], isIgnored: options.chaosDirect };
  const proxy = new URL(plan!.proxyUrl);
  connection.isToProxy = port === Number(proxy.port) && [proxy.hostname, "localhost"].includes(host);
  setConnection(socket, connection);
  if (options.path || !isPort(port)) {
    connection.obstacle = "it goes over a Unix socket";
    return;
  }
  if (connection.isIgnored || noteSocket(connection, options)) return;

  const { isHttp, isHttp2, isGrpc } = openerOf(options);
  if (isHttp2) hookHttp2();
  if (isGrpc) hookGrpcTls();
  if (connection.isToProxy) return;
  if (undici?.isToProxy) markAsProxied(connection);
  if (!(undici || isHttp || isNamedSocket(host, port, () => false))) {
    connection.obstacle = "its connection was opened outside its HTTP client";
    emit({ type: "port", port, listens: false });
    return;
  }
  // A socket that is used again has a state that only Node can reset.
  return socket.destroyed ? undefined : connection;
}
