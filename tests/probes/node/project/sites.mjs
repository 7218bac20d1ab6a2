// Has each client of app.mjs fail once, and try again.
import process from "node:process";
import { setTimeout as sleep } from "node:timers/promises";
import { PLAIN, RETRYING, viaHttp2 } from "./app.mjs";
import { startHttp1, startHttp2 } from "./servers.mjs";

async function inLoop(act) {
  for (;;) {
    try {
      return await act(); // loop
    } catch {
      await sleep(1);
    }
  }
}

function byTimer(act, done) {
  act().then(done, () => setTimeout(() => byTimer(act, done), 1)); // timer
}

const [url, url2] = [await startHttp1(), await startHttp2()];

async function play(name, call) {
  const base = `${name === "http2" ? url2 : url}/${name}`;
  await inLoop(() => call(`${base}/loop`)); // in loop
  await new Promise((done) => byTimer(() => call(`${base}/timer`), done)); // by timer
}

for (const [name, call] of Object.entries({ ...PLAIN, http2: viaHttp2 })) await play(name, call); // plain
await Promise.all(Object.entries(RETRYING).map(([name, call]) => call(`${url}/${name}`))); // retrying
process.exit();
