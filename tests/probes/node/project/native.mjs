// The program of tests/probes/differential.ts, for a runtime's own fetch.
import process from "node:process";
import { setTimeout as sleep } from "node:timers/promises";

// All calls share one pool, and a runtime repeats a call that fails on a used connection. So each is given a used one.
for (const { id, method, url } of JSON.parse(process.env.CASES)) {
  await fetch(new URL("/warm-up", url)).then((response) => response.text()).then(() => sleep(50), () => {});
  const signal = AbortSignal.timeout(Number(process.env.TIMEOUT_MS));
  const outcome = await fetch(url, { method, body: method === "POST" ? "x" : undefined, signal })
    .then(async (response) => ({ result: [response.status, response.url, await response.text()] }))
    .catch(({ name, code, message }) => ({ error: { name, code, message } }));
  console.log(JSON.stringify({ id, ...outcome }));
}
