// The program of tests/probes/differential.ts, for a runtime's own fetch.
import process from "node:process";

await Promise.all(
  JSON.parse(process.env.CASES).map(async ({ id, method, url }) => {
    const signal = AbortSignal.timeout(Number(process.env.TIMEOUT_MS));
    const outcome = await fetch(url, { method, body: method === "POST" ? "x" : undefined, signal })
      .then(async (response) => ({ result: [response.status, response.url, await response.text()] }))
      .catch(({ name, code, message }) => ({ error: { name, code, message } }));
    console.log(JSON.stringify({ id, ...outcome }));
  }),
);
