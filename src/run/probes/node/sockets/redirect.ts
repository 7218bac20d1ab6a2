import { errorMonitor } from "node:events";
import net from "node:net";
import { isLoopback, isNamedHost } from "../named_hosts.ts";
import type { Connection } from "./connection.ts";
import type { ConnectOptions } from "./opening.ts";
import { askRoute, connect } from "./route.ts";
import { checkServer, trustProxy } from "./tls.ts";

type Changes = Partial<ConnectOptions>;

/** The proxy listens at these too, so a client keeps its own way of looking them up. */
const SAME_HOST = /^(localhost|127\.0\.0\.1|::1)$/i;

/** While chaos-edge is asked, the socket is held in a look-up that never answers, so it is a connecting one like any other. */
export function connectAsRouted(socket: net.Socket, options: ConnectOptions, connection: Connection): void {
  const isAddress = net.isIP(connection.host) !== 0;
  Reflect.apply(connect, socket, [{ ...options, host: isAddress ? "localhost" : connection.host, lookup() {} }]);
  if (isAddress) Reflect.set(socket, "_host", null);
  routed(socket, options, connection).catch(() => undefined).then((changes) => {
    if (!socket.destroyed) Reflect.apply(connect, socket, [{ ...options, host: connection.host, ...changes }]);
  }).catch((error) => socket.destroy(error));
}

async function routed(
  socket: net.Socket,
  options: ConnectOptions,
  connection: Connection,
): Promise<Changes | undefined> {
  // By then the request has its socket, and may have shown that this is the way to a proxy.
  await undefined;
  const { host, port } = connection;
  const tls = "encrypted" in socket;
  if (connection.obstacle || socket.destroyed) return;
  const answer = await askRoute({ host, port, tls }, socket);
  if (!answer.port) return;
  if (tls) {
    // A remote host must never be reached behind the proxy's back, any more than a named one.
    const isTaken = isNamedHost(host, port) || !isLoopback(host);
    if (!isTaken) connection.obstacle = await checkServer(socket, options);
    if (connection.obstacle || socket.destroyed) return;
    trustProxy(socket, options, isTaken);
  }
  connection.isRedirected = true;
  disguise(socket, connection, answer.port);
  return { port: answer.port, ...wayToProxy(host, options) };
}

function wayToProxy(host: string, { family }: ConnectOptions): Changes {
  if (SAME_HOST.test(host)) return {};
  if (net.isIP(host)) return { host: "127.0.0.1" };
  const found = family === 6 ? { address: "::1", family } : { address: "127.0.0.1", family: 4 };
  return {
    lookup: (_, { all }, done) => Promise.resolve().then(() => done(null, all ? [found] : found.address, found.family)),
  };
}

/** Has the socket and its errors name the place that the client asked for. */
function disguise(socket: net.Socket, { host, port }: Connection, proxyPort: number): void {
  const show = (name: string, value: unknown) => {
    const get = () => Reflect.get(net.Socket.prototype, name, socket) && value;
    Object.defineProperty(socket, name, { get, configurable: true });
  };
  show("remotePort", port);
  if (net.isIP(host)) show("remoteAddress", host);
  const rename = (error: Error & { port?: number; address?: string; errors?: Error[] }) => {
    error.errors?.forEach(rename);
    if (error.port !== proxyPort) return;
    const address = net.isIP(host) ? host : error.address;
    const [was, is] = [`${error.address}:${proxyPort}`, `${address}:${port}`];
    Object.assign(error, {
      port,
      address,
      message: error.message.replace(was, is),
      stack: error.stack?.replace(was, is),
    });
  };
  socket.on(errorMonitor as never, rename);
}
