import tls from "node:tls";
import { connect, until, wireOf } from "../support/clients.ts";

export const HOST = "api.pay.test";

/** A proxy with no target, which intercepts `HOST` and sends it to a stand-in. */
export async function intercepting(t, config = {}, options = {}) {
  const up = options.up ?? await t.upstream(options.reply);
  const services = { pay: { host: HOST, target: up.url }, ...config.services };
  const p = await t.proxy({ target: undefined, ...config, services }, { up });
  const ca = (await p.send("/_chaos/ca.pem")).text;
  return { ...p, ca, services, open: (options) => secure(t, p.port, { ca, ...options }) };
}

/** Asks for a tunnel, and gives the connection once the proxy has answered. */
export async function tunnel(t, port, authority = `${HOST}:443`, ...lines) {
  const wire = await connect(t, port);
  wire.write([`CONNECT ${authority} HTTP/1.1`, `Host: ${authority}`, ...lines, "", ""].join("\r\n"));
  await until(() => wire.text.includes("\r\n\r\n") || wire.ending);
  return wire;
}

/** TLS in a tunnel, or with `direct` straight to the port. It is used as `connect`'s wire is. */
export async function secure(t, port, { authority = `${HOST}:443`, lines = [], direct, ...options }) {
  const beneath = direct ? undefined : (await tunnel(t, port, authority, ...lines)).socket.removeAllListeners("data");
  const place = direct ? { port, host: "127.0.0.1" } : { socket: beneath, servername: authority.split(":")[0] };
  return await wireOf(t, tls.connect({ ...place, ALPNProtocols: ["http/1.1"], ...options }), "secureConnect");
}

export const request = (line, ...headers) => [`${line} HTTP/1.1`, `Host: ${HOST}`, ...headers, "", ""].join("\r\n");

/** Sends a last request, and gives all that came back. */
export async function ask(wire, line, ...headers) {
  wire.write(request(line, "Connection: close", ...headers));
  await until(() => wire.ending, "the connection to end");
  return wire.text;
}

export const statusOf = (text) => Number(/^HTTP\/1.1 (\d+)/.exec(text)?.[1]);
