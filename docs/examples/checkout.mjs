// A client that retries a failed order. With --with-key, every attempt carries the same Idempotency-Key.
import process from "node:process";

const headers = process.argv.includes("--with-key") ? { "idempotency-key": crypto.randomUUID() } : {};
const orders = `${process.env.CHAOS_URL}/orders`;

for (let attempt = 1; attempt <= 3; attempt++) {
  try {
    await (await fetch(orders, { method: "POST", headers, body: '{"cents":500}' })).json();
    break;
  } catch {
    await new Promise((resolve) => setTimeout(resolve, 100 * attempt));
  }
}
console.log("The API has taken", (await (await fetch(orders)).json()).commits, "order(s).");
