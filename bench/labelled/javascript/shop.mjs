// A correct client. mutants.ts breaks it, one line at a time.
import process from "node:process";
import { setTimeout as sleep } from "node:timers/promises";

const ATTEMPTS = 5;

async function send(path, init, read) {
  const abort = new AbortController();
  const timer = setTimeout(() => abort.abort(), 1000);
  try {
    const response = await fetch(process.env.CHAOS_URL + path, { ...init, signal: abort.signal });
    const after = response.headers.get("retry-after");
    const failure = { status: response.status, waitMs: after * 1000 || Date.parse(after) - Date.now() };
    if (!response.ok) throw Object.assign(new Error(`${path}: ${response.status} ${await response.text()}`), failure);
    return await read(response);
  } finally {
    clearTimeout(timer);
  }
}

async function retry(act) {
  for (let attempt = 1;; attempt++) {
    try {
      return await act();
    } catch (error) {
      if (attempt === ATTEMPTS || error.status === 401 || error.status === 404) throw error;
      await sleep(error.waitMs || 80);
    }
  }
}

const once = (path, init) => send(path, init, (response) => response.json());
const get = (path) => retry(() => once(path));
const posting = (body, headers) => ({ method: "POST", body: JSON.stringify(body), headers });

export async function checkout(cents) {
  const key = crypto.randomUUID();
  const charge = () => once("/charges", posting({ cents }, { "idempotency-key": key }));
  const { id } = await retry(charge);
  return await get(`/receipts/${id}`);
}

export async function allItems() {
  const items = [];
  for (let next = 1; next;) {
    const page = await get(`/items?page=${next}`);
    items.push(...page.items);
    next = page.next;
  }
  return items;
}

export async function payroll(user) {
  const permission = await get(`/permissions/${user}`).catch(() => null);
  return !permission ? 503 : permission.allowed ? 200 : 403;
}

export async function reply() {
  const text = await send("/v1/chat/completions", posting({ model: "m", messages: [], stream: true }), (r) => r.text());
  const events = text.match(/(?<=^data: ).*/gm) ?? [];
  if (events.at(-1) !== "[DONE]") throw new Error("the reply is incomplete");
  return events.filter((data) => data !== "[DONE]").map((data) => JSON.parse(data).word).join(" ");
}

export async function publish(rows) {
  await retry(() => once("/reports/stock", { method: "PUT", body: rows.slice().join("\n") }));
}

export async function order(sku) {
  await once("/orders", posting({ sku }));
  once("/v1/events", posting({ sku })).catch(() => {});
  return await sleep(50, "confirmed");
}

let keys;

export function signingKeys() {
  return keys ??= get("/keys").catch((error) => {
    keys = undefined;
    throw error;
  });
}

export async function cartSize() {
  const { data, errors } = await retry(() => once("/graphql", posting({ query: "{ cart }" })));
  if (errors) throw new Error(errors[0].message);
  return data.cart.length;
}
