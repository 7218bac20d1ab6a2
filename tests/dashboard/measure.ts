// Measures the dashboard under load, for docs/dashboard.md: deno run -A tests/dashboard/measure.ts
import { connect } from "node:net";
import { cpus, loadavg } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { launch as start, MAIN, portOf } from "../support/processes.ts";
import { atVersion, field, launch, remote, rows, see } from "./browser.ts";

const RATE = 5000;
const SECONDS = 20;
const RULES = "target: demo\nglobal: [{ failRandomly: { rate: 10% } }]\n";

/** Bare sockets, so that making the load leaves the processor to the proxy and the browser. */
function sendLoad(stack, port) {
  const idle = [];
  const load = { sent: 0 };
  for (let i = 0; i < 200; i++) {
    const socket = connect(port, "127.0.0.1", () => idle.push(socket));
    socket.on("data", (data) => data.includes("HTTP/1.1 ") && idle.push(socket));
    stack.defer(() => void socket.destroy());
  }
  const began = performance.now();
  const timer = setInterval(() => {
    const due = Math.min(performance.now() - began, 4 * SECONDS * 1000) * RATE / 1000;
    for (; load.sent < due && idle.length > 0; load.sent++) {
      idle.shift().write(`GET /users/${load.sent % 3 + 1} HTTP/1.1\r\nHost: localhost\r\nAccept: */*\r\n\r\n`);
    }
  }, 4);
  stack.defer(() => clearInterval(timer));
  return load;
}

function summary(times) {
  const at = (share) => Math.round(times.toSorted((a, b) => a - b)[Math.ceil(times.length * share) - 1]);
  return `median ${at(0.5)} ms, p95 ${at(0.95)} ms, worst ${at(1)} ms (n = ${times.length})`;
}

await using stack = new AsyncDisposableStack();
const run = start({ defer: (end) => stack.defer(end) }, [...MAIN, "--port", "0", "--no-watch"]);
const port = await portOf(run);
const proxy = remote(`http://127.0.0.1:${port}`);
await proxy.reload(RULES);
const page = await stack.use(await launch()).newPage({ viewport: { width: 1280, height: 800 } });
await page.goto(proxy.dashboard);
await see(page, "No traffic yet");
const files = await page.evaluate(() =>
  performance.getEntries().filter((entry) => entry.encodedBodySize).map((e) => e.toJSON())
);
console.log(`first load: ${files.reduce((sum, file) => sum + file.encodedBodySize, 0)} bytes of files, gzipped`);

const load = sendLoad(stack, port);
await see(page, "the newest of");
await sleep(3000);
await page.evaluate(() => {
  const seen = globalThis.seen = { frames: [], inputs: [] };
  let last = performance.now();
  requestAnimationFrame(function frame() {
    seen.frames.push(-last + (last = performance.now()));
    requestAnimationFrame(frame);
  });
  for (const type of ["keydown", "pointerdown"]) {
    addEventListener(type, ({ timeStamp }) => {
      requestAnimationFrame(() => setTimeout(() => seen.inputs.push(performance.now() - timeStamp)));
    });
  }
});
const [began, sentBefore, versions] = [performance.now(), load.sent, []];
while (performance.now() - began < SECONDS * 1000) {
  await field(page, "Filter").pressSequentially("users", { delay: 120 });
  for (let i = 0; i < 5; i++) await page.keyboard.press("Backspace", { delay: 120 });
  await page.mouse.click(300, 600);
  await page.keyboard.press("Escape");
  const { version } = await proxy.reload(RULES);
  const changed = performance.now();
  await atVersion(page, version);
  versions.push(performance.now() - changed);
}
const rate = (load.sent - sentBefore) / (performance.now() - began) * 1000;
const { frames, inputs } = await page.evaluate("seen");
console.log(`${Math.round(rate)} requests a second; ${await rows(page).count()} row elements`);
console.log((await page.locator(".tally").innerText()).replaceAll("\n", "; "));
console.log(`key or click to the next frame: ${summary(inputs)}`);
console.log(`between frames: ${summary(frames)}`);
console.log(`a change elsewhere to its version in the header: ${summary(versions)}`);
console.log(`${cpus().length} × ${cpus()[0].model}, load average ${loadavg()[0].toFixed(1)}`);
