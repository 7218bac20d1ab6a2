import { until } from "../support/clients.ts";
import { gush } from "../support/flow.ts";
import { startHttpProxy } from "../support/http_proxy.ts";
import { checkPairings } from "../support/pairing_checks.ts";
import { connectEnd, ENDS, startEnd } from "../support/pairings.ts";
import { test } from "../support/world.ts";

for (const upstream of ENDS) {
  test(`every kind of client, to an upstream that speaks ${upstream.name}`, (t) => checkPairings(t, ENDS, upstream));
}

for (const end of ENDS.filter(({ isSecure, isHttp2 }) => isSecure || isHttp2)) {
  test(`${end.name}, in another proxy's tunnel`, async (t) => {
    await checkPairings(t, [end], end, { proxy: (await startHttpProxy(t)).url });
  });
}

test("an HTTP/2 client's reset under TLS is noticed, even when it meets a write", async (t) => {
  const up = await startEnd(t, ENDS[1]);
  const p = await t.proxy(up.config, { up });
  let open = 0;
  up.serve = (_, res) => (open++, gush(res.on("close", () => open--), Infinity));
  // About one in ten meets one.
  for (let i = 0; i < 40; i++) {
    const client = await connectEnd(t, ENDS.find(({ isSecure, isHttp2 }) => isSecure && isHttp2), p.port);
    const call = client.open("GET", "/");
    call.request.end();
    await until(() => call.bytes > 300_000);
    client.valve.reset();
    await until(() => open === 0, "the upstream's answer to be cancelled");
    client.socket.destroy();
  }
});
