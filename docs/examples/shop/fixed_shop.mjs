// shop.mjs with its four bugs fixed.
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

  async function retrying(attempt) {
    for (let n = 1;; n++) {
      try {
        return await attempt();
      } catch (error) {
        if (n === 3) throw error;
        await sleep(error.waitMs || 100);
      }
    }
  }

  const order = (item, headers) => send("/orders", { method: "POST", body: JSON.stringify({ item }), headers });

  return {
    customers: () => retrying(() => send("/users")),
    customer: (id) => retrying(() => send(`/users/${id}`)),
    checkout(item) {
      const headers = { "idempotency-key": crypto.randomUUID() };
      return retrying(() => order(item, headers));
    },
  };
}
