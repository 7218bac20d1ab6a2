// Leads a browser's connections where chaos-edge says. Through SOCKS (RFC 1928) it speaks as it would to the server itself,
// which through an HTTP proxy, or to a rewritten URL, it does not.
import { Buffer } from "node:buffer";
import { once } from "node:events";
import net, { type AddressInfo, type Socket } from "node:net";
import { emit, plan } from "../channel.ts";
import { hasProxyVariables, hostIn, isLoopback } from "../named_hosts.ts";
import { askRoute, connect } from "../sockets/route.ts";

const NO_AUTHENTICATION = Buffer.from([5, 0]);
const SUCCEEDED = Buffer.from([5, 0, 0, 1, 0, 0, 0, 0, 0, 0]);
const TLS_HANDSHAKE = 22;

let listening: Promise<string> | undefined;

/** Gives its URL. It keeps no process alive. */
export function socksServer(): Promise<string> {
  return listening ??= new Promise((resolve, reject) => {
    const server = net.createServer({ allowHalfOpen: true, noDelay: true }, (client) => {
      serve(client.on("error", () => {}).unref()).catch(() => client.destroyed || client.resetAndDestroy());
    });
    server.on("error", reject).unref()
      .listen(0, "127.0.0.1", () => resolve(`socks5://127.0.0.1:${(server.address() as AddressInfo).port}`));
  });
}

async function serve(client: Socket): Promise<void> {
  await next(client);
  client.write(NO_AUTHENTICATION);
  // Chromium gives even an address as a name.
  const request = await next(client);
  const [host, port] = [request.toString("latin1", 5, 5 + request[4]), request.readUInt16BE(5 + request[4])];
  client.write(SUCCEEDED);
  const first = await next(client);
  const route = await askRoute({ host, port, tls: first[0] === TLS_HANDSHAKE }, client);
  const server = await (route.port ? dial("127.0.0.1", route.port) : dialItself(host, port));
  emit({ type: "browser-connection", localPort: server.localPort! });
  server.write(first);
  for (const [from, to] of [[client, server], [server, client]]) {
    const close = () => to.destroyed || (from.errored ? to.resetAndDestroy() : to.destroySoon());
    if (from.destroyed) close();
    else from.on("close", close).pipe(to);
  }
}

/** The proxy variables would have sent the browser to chaos-edge, which knows of the user's own proxy. */
async function dialItself(host: string, port: number): Promise<Socket> {
  if (isLoopback(host) || !hasProxyVariables) return await dial(host.replace(/.*\.localhost\.?$/i, "localhost"), port);
  const proxy = new URL(plan!.proxyUrl);
  const socket = await dial(hostIn(proxy), Number(proxy.port));
  const authority = `${net.isIPv6(host) ? `[${host}]` : host}:${port}`;
  socket.write(`CONNECT ${authority} HTTP/1.1\r\nHost: ${authority}\r\n\r\n`);
  if (/^\S+ 200 /.test(String(await next(socket)))) return socket;
  socket.destroy();
  throw new Error(`no tunnel to ${authority}`);
}

async function dial(host: string, port: number): Promise<Socket> {
  const socket = new net.Socket({ allowHalfOpen: true }).on("error", () => {}).unref();
  Reflect.apply(connect, socket.setNoDelay(), [{ host, port, autoSelectFamily: true }]);
  await once(socket, "connect");
  return socket;
}

/** Each side waits for the other's word, so one read has a whole message. */
function next(socket: Socket): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    socket.once("end", reject).once("close", reject).once("data", (data: Buffer) => {
      socket.pause().off("end", reject).off("close", reject);
      resolve(data);
    }).resume();
  });
}
