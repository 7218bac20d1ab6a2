import { once } from "node:events";
import net from "node:net";
import { until, wireOf } from "../support/clients.ts";

/** A server that keeps what it hears on each connection as a wire does. By default it echoes. */
export async function tcpServer(t, onSocket = (socket) => socket.pipe(socket)) {
  const wires = [];
  const server = net.createServer({ allowHalfOpen: true, noDelay: true }, (socket) => {
    const wire = { socket, text: "", ending: undefined };
    socket.on("data", (data) => wire.text += data.toString("latin1"));
    socket.on("end", () => wire.ending ??= "FIN").on("error", (error) => wire.ending ??= error.code);
    wires.push(wire);
    onSocket(socket);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.defer(() => (wires.forEach(({ socket }) => socket.destroy()), server.close()));
  const { port } = server.address();
  return { wires, port, target: `tcp://127.0.0.1:${port}`, close: () => once(server.close(), "close") };
}

export function dial(t, port) {
  return wireOf(t, net.connect({ port, host: "127.0.0.1", allowHalfOpen: true, noDelay: true }), "connect");
}

export const forDb = (...rules) => rules.map((rule) => ({ ...rule, when: { service: "db", ...rule.when } }));

export async function portOfDb(p) {
  return Number(new URL((await p.api("health")).services[0].url).port);
}

/** A proxy with the TCP service `db`, which these rules name. */
export async function withDb(t, rules = [], onSocket) {
  const db = await tcpServer(t, onSocket);
  const services = { db: db.target };
  const p = await t.proxy({ services, global: forDb(...rules) });
  const port = await portOfDb(p);
  const setRules = (...next) => p.reload({ services, global: forDb(...next) });
  return { p, db, services, port, setRules, connect: () => dial(t, port) };
}

/** Sends a message to an echo, and waits for it. */
export async function echo(wire, text) {
  const expected = wire.text + text;
  wire.write(text);
  await until(() => wire.text === expected, `the echo of ${text.slice(0, 20)}`);
}
