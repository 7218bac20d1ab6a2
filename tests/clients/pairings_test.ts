import { checkPairings } from "../support/pairing_checks.ts";
import { ENDS } from "../support/pairings.ts";
import { test } from "../support/world.ts";

for (const upstream of ENDS) {
  test(`every kind of client, to an upstream that speaks ${upstream.name}`, (t) => checkPairings(t, ENDS, upstream));
}
