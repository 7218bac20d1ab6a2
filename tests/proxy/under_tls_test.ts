// What only TLS has broken. tests/clients/pairings_test.ts has every pairing of protocols.
import assert from "node:assert/strict";
import tls from "node:tls";
import { pattern, range, until, wireOf } from "../support/clients.ts";
import { checkPairings } from "../support/pairing_checks.ts";
import { ENDS } from "../support/pairings.ts";
import { identity, listening } from "../support/upstreams.ts";
import { test } from "../support/world.ts";

for (const end of ENDS.filter(({ isSecure }) => isSecure)) {
  test(`bodies are whole, held back and let go, with ${end.name} at both ends`, (t) => checkPairings(t, [end], end));
}

test("a large body that ends with an https upstream's close ends", async (t) => {
  const server = tls.createServer(await identity("127.0.0.1"), (socket) => {
    socket.on("error", () => {}).once("data", () => socket.end(`HTTP/1.1 200 OK\r\n\r\n${pattern(3e6)}`));
  });
  const p = await t.proxy({ upstream: { insecure: true } }, { up: await listening(t, server, "https") });
  for (const { complete, body } of await Promise.all(range(4).map(() => p.send("/")))) {
    assert.deepEqual([complete, body.length], [true, 3e6]);
  }
});

test("a reset behind a pipelined answer is sent", async (t) => {
  const p = await t.proxy({ routes: { "/reset": [{ dropConnection: { mode: "reset" } }] } });
  for (const n of [10, 5000, 70_000, 300_000]) {
    const socket = tls.connect({ port: p.port, host: "127.0.0.1", rejectUnauthorized: false });
    const wire = await wireOf(t, socket, "secureConnect");
    wire.write(`GET /bytes?n=${n} HTTP/1.1\r\nhost: h\r\n\r\nGET /reset HTTP/1.1\r\nhost: h\r\n\r\n`);
    await until(() => wire.ending, `the reset behind ${n} bytes`);
  }
});
