import { startHttpProxy } from "../support/http_proxy.ts";
import { checkPairings } from "../support/pairing_checks.ts";
import { ENDS } from "../support/pairings.ts";
import { test } from "../support/world.ts";

for (const upstream of ENDS) {
  test(`every kind of client, to an upstream that speaks ${upstream.name}`, (t) => checkPairings(t, ENDS, upstream));
}

for (const end of ENDS.filter(({ isSecure, isHttp2 }) => isSecure || isHttp2)) {
  test(`${end.name}, in another proxy's tunnel`, async (t) => {
    await checkPairings(t, [end], end, { proxy: (await startHttpProxy(t)).url });
  });
}
