// A client for the demo API, with four bugs that its passing tests do not show. fixed_shop.mjs has none of them.
import { setTimeout as sleep } from "node:timers/promises";

export function createShop(baseUrl) {
  async function send(path, init) {
    const response = await fetch(baseUrl + path, { signal: AbortSignal.timeout(1000), ...init });
    if (response.ok) return await response.json();
    await response.body?.cancel();
    const after = response.headers.get("retry-after");
    const waitMs = after * 1000 || Date.parse(after) - Date.now();
    throw Object.assign(new Error(`${path} answered ${response.status}`), { waitMs });
  }

  async function retrying(attempt, pause = (error) => error.waitMs || 100) {
    for (let n = 1;; n++) {
      try {
        return await attempt();
      } catch (error) {
        if (n === 3) throw error;
        await sleep(pause(error));
      }
    }
  }

  const order = (item, headers) => send("/orders", { method: "POST", body: JSON.stringify({ item }), headers });

  return {
    // Has no timeout.
    customers: () => retrying(() => send("/users", { signal: null })),
    // Pauses for the same time whatever the server asked for.
    customer: (id) => retrying(() => send(`/users/${id}`), () => 100),
    // Retries with no idempotency key, and hides a failure from its caller.
    checkout: (item) => retrying(() => order(item)).catch(() => ({ pending: true })),
  };
}
