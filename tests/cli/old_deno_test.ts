import assert from "node:assert/strict";
import { once } from "node:events";
import tls from "node:tls";
import { connect, until } from "../support/clients.ts";
import { launch, ROOT } from "../support/processes.ts";
import { test } from "../support/world.ts";

/** The command line on this Deno, which claims to be another. */
function posingAs(t, deno) {
  const preload = t.file("pose.js", `Object.defineProperty(Deno, "version", { value: { deno: "${deno}" } });`);
  return [Deno.execPath(), "run", "-A", "--preload", preload, `${ROOT}src/main.ts`];
}

test("a Deno 2.7 that has no HTTP parser is refused", async (t) => {
  const run = launch(t, [...posingAs(t, "2.7.9"), "--port", "0"]);
  await until(() => run.code !== undefined || run.stdout.includes("listening"));
  assert.match(run.output, /Deno 2.7.9 is too old/);
});

test("a later Deno 2.7 serves HTTP/1.1, offers no more in TLS, and says why it turns HTTP/2 away", async (t) => {
  const p = await t.serve([], { main: posingAs(t, "2.7.12") });
  await until(() => /WARNING: Deno 2.7.12 cannot serve HTTP\/2 or gRPC/.test(p.run.output));
  const ca = (await p.send("/_chaos/ca.pem")).text;
  const secure = tls.connect({ port: p.port, host: "127.0.0.1", ca, ALPNProtocols: ["h2", "http/1.1"] });
  t.defer(() => secure.destroy());
  await once(secure.on("error", () => {}), "secureConnect");
  assert.equal(secure.alpnProtocol, "http/1.1");
  const wire = await connect(t, p.port);
  wire.write("PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n");
  await until(() => wire.ending && /a client was turned away: Deno 2.7.12/.test(p.run.output));
});
