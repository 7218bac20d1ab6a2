import assert from "node:assert/strict";
import { once } from "node:events";
import tls from "node:tls";
import { connect, pattern, until } from "../support/clients.ts";
import { frameClient, request } from "../support/frames.ts";
import { answerCall, ask, GRPC, http2Upstream, messages, open, rpc, session } from "../support/http2.ts";
import { test } from "../support/world.ts";

const echo = (stream, { body }) => answerCall(stream, body);
const trusting = async (p) => ({ ca: (await p.send("/_chaos/ca.pem")).text, ALPNProtocols: ["h2"] });

test("TLS on the proxy's port offers HTTP/2, on which connections can still be dropped and left", async (t) => {
  const routes = {
    "/close": [{ dropConnection: { scope: "connection" } }],
    "/reset": [{ dropConnection: { scope: "connection", mode: "reset" } }],
    "/leave": ["goaway"],
  };
  const p = await t.proxy({ routes }, { up: await http2Upstream(t, echo) });
  const options = await trusting(p);
  for (const path of Object.keys(routes)) {
    const client = session(t, `https://localhost:${p.port}`, options);
    const { body, trailers } = await rpc(client, "Get", pattern(1e6), { x: "é" });
    assert.deepEqual([client.alpnProtocol, body.length, trailers["grpc-status"]], ["h2", 1e6 + 5, "0"]);
    assert.equal(p.up.seen.at(-1).headers.x, "é");
    assert.equal((await ask(client, path, GRPC, "x")).status, path === "/leave" ? 200 : undefined);
    await until(() => client.destroyed);
  }
  const client = session(t, `https://localhost:${p.port}`, options);
  open(client, "/", GRPC).stream.write("x");
  const { stream } = await until(() => p.up.seen.find(({ chunks, body }) => chunks.length > 0 && !body));
  client.destroy();
  await until(() => stream.closed);
});

test("HTTP/2 is intercepted in a tunnel, with TLS or without, in the lane that its proxy user names", async (t) => {
  const [up, plain] = [await http2Upstream(t, echo), await t.upstream()];
  const services = { cart: { host: "cart.test", target: up.url }, web: { host: "web.test", target: plain.url } };
  const p = await t.proxy({ services });
  await p.lane("a", { global: [{ when: { service: "cart", skip: 1 }, grpc: {} }] });
  const tunnel = async (authority) => {
    const wire = await connect(t, p.port);
    wire.write(`CONNECT ${authority} HTTP/1.1\r\nProxy-Authorization: Basic ${btoa("a:x")}\r\n\r\n`);
    await until(() => wire.text.endsWith("\r\n\r\n"));
    return wire.socket.removeAllListeners("data");
  };
  const secure = tls.connect({ ...await trusting(p), socket: await tunnel("cart.test:443"), servername: "cart.test" });
  await once(secure, "secureConnect");
  const client = session(t, "https://cart.test", { createConnection: () => secure });
  assert.deepEqual((await rpc(client, "Get")).body, messages("q"));
  assert.equal((await rpc(client, "Get")).headers["grpc-status"], "14");
  assert.equal(up.seen[0].headers[":authority"], "cart.test:443");

  const socket = await tunnel("web.test:80");
  const { status } = await ask(session(t, "http://web.test", { createConnection: () => socket }), "/_chaos/health");
  assert.deepEqual([status, plain.seen[0].url], [200, "/_chaos/health"]);
  const entries = (await p.entries("lane=a")).map(({ service, protocol }) => `${service} ${protocol}`);
  assert.deepEqual(entries, ["cart HTTP/2", "cart HTTP/2", "web HTTP/2"]);
});

test("a service's own port takes HTTP/2", async (t) => {
  const up = await http2Upstream(t, echo);
  const { server } = await t.library({ services: { cart: { target: up.url, upstream: { http2: true } } } });
  const wire = await frameClient(t, Number(new URL(server.services.cart).port));
  wire.write(request(1, "/_chaos/health"));
  assert.deepEqual([await wire.ended(1), up.seen[0].headers[":path"]], ["HEADERS HEADERS END", "/_chaos/health"]);
});
