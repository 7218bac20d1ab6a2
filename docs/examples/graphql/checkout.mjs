// A client that reads a cart and pays for it. It has a bug, which the guide finds and mends.
import process from "node:process";
import { setTimeout as sleep } from "node:timers/promises";
import { GraphQLClient } from "graphql-request";

const api = new GraphQLClient(`${process.env.CHAOS_URL}/graphql`, { errorPolicy: "all" });

/** Tries again until there is data. */
async function request(query, variables) {
  for (let attempt = 1;; attempt++) {
    try {
      const { data, errors } = await api.rawRequest({ query, variables, signal: AbortSignal.timeout(2000) });
      if (data) return data;
      throw new Error(errors[0].message);
    } catch (error) {
      if (attempt === 3) throw error;
      const retryAfter = error.response?.headers.get("retry-after");
      await sleep(retryAfter * 1000 || Date.parse(retryAfter) - Date.now() || 100 * attempt);
    }
  }
}

const { cart } = await request("query Cart { cart { cents suggestions } }");
console.log("Suggestions:", cart.suggestions?.join() ?? "none");

const PAY = "mutation Pay($cents: Int!, $idempotencyKey: ID) { pay(cents: $cents, idempotencyKey: $idempotencyKey) }";
await request(PAY, { cents: cart.cents });
console.log("Paid.");
