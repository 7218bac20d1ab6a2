import type { Scenario } from "../lab.ts";
import { BareSocket, openMany } from "../load/bare_socket.ts";
import { paced } from "../load/pace.ts";
import { wrk } from "../load/wrk.ts";
import { socketLimit } from "../machine.ts";
import { blocks, expectSame, fingerprint, HELLO_PATH } from "../servers/payloads.ts";
import { startProxy } from "../servers/proxy.ts";
import type { Rules } from "../servers/rules.ts";
import { scratchFile } from "../servers/scratch.ts";
import type { Server } from "../servers/server.ts";
import { nginxUpstream } from "../servers/upstreams.ts";
import { median, percentChange, quantile } from "../statistics.ts";
import { addRound, attempt, type Figures, newTable } from "../table.ts";

const LATENCY_MS = 100;
const THROTTLED_BYTES = 250_000;

export const accuracy: Scenario = {
  name: "accuracy",
  title: "Accuracy of latency and throttle",
  contenders: ["direct", "deno", "deno-edge", "bun"],
  quickContenders: ["direct", "deno", "bun"],
  rivals: "with-rules",
  async run(lab) {
    const [count, holdMs] = [Math.min(lab.size(5000, 100), socketLimit()), lab.size(2000, 100)];
    const [samples, rate] = [lab.size(50, 5), lab.size(250_000, 2_500_000)];
    const latency = newTable({
      id: "latency-error",
      title: `A latency of ${LATENCY_MS} ms`,
      columns: { p50: "Median error ms", p99: "p99 error ms", base: "Median with no latency, ms" },
      chart: "p50",
    });
    const throttle = newTable({
      id: "throttle-error",
      title: `${THROTTLED_BYTES / 1000} kB throttled to ${rate / 1000} kB/s`,
      columns: { ms: "Time ms", error: "Error %" },
    });
    const held = newTable({
      id: "held",
      title: `${count.toLocaleString("en")} requests held for ${holdMs} ms`,
      columns: { p50: "Median lateness ms", p99: "p99 lateness ms", errors: "Errors" },
      chart: "p50",
    });
    const rules: Rules = (dialect) => ({
      routes: {
        "GET /delayed": [dialect.latency(LATENCY_MS)],
        "GET /held": [dialect.latency(holdMs)],
        "GET /throttled": [{ throttle: { rate, chunkSize: 5000 } }],
      },
    });

    const [body] = blocks(THROTTLED_BYTES);
    const upstream = await nginxUpstream(undefined, `location = /throttled { alias ${scratchFile("body", body)}; }`);
    await lab.each([latency, held], async (contender) => {
      const { name, dialect } = contender;
      await using proxy = await startProxy(contender, upstream, { rules });
      const { server } = proxy;
      if (!lab.quick) await wrk(server, { seconds: 2 });
      await attempt(latency, name, async () => {
        const base = median(await timeRequests(server, HELLO_PATH, samples));
        const times = await timeRequests(server, "/delayed", samples);
        addRound(latency, name, { ...lateness(times, dialect ? LATENCY_MS : 0), base });
      });
      if (dialect) await attempt(throttle, name, async () => addRound(throttle, name, await download(server, rate)));
      await attempt(held, name, async () => {
        using stack = new DisposableStack();
        const sockets = await openMany(stack, count, () => BareSocket.open(server.port));
        const outcomes = await Promise.allSettled(sockets.map((socket) => socket.get("/held")));
        const times = outcomes.filter((outcome) => outcome.status === "fulfilled").map(({ value }) => value);
        addRound(held, name, { ...lateness(times, dialect ? holdMs : 0), errors: count - times.length });
        const failure = outcomes.find((outcome) => outcome.status === "rejected");
        if (failure) throw new Error(`${count - times.length} of ${count} failed: ${failure.reason}`);
      });
    });
    const method = "Bare sockets, connected beforehand, time each request to the end of its body. The error is all " +
      `that exceeds the configured wait, forwarding included, over ${samples} requests. The held requests are sent ` +
      "at once. `direct` has no wait, so it shows what the client and the upstream add.";
    return { method, tables: [latency, throttle, held] };
  },
};

function timeRequests({ port }: Server, path: string, count: number): Promise<number[]> {
  // A period that does not divide the latency keeps answers from arriving just as requests leave.
  return paced(count, 67, async () => {
    using socket = await BareSocket.open(port);
    return await socket.get(path);
  });
}

function lateness(timesMs: readonly number[], wantedMs: number): Figures {
  return { p50: median(timesMs) - wantedMs, p99: quantile(timesMs, 0.99) - wantedMs };
}

async function download({ url }: Server, rate: number): Promise<Figures> {
  const start = performance.now();
  const response = await fetch(`${url}/throttled`, { signal: AbortSignal.timeout(20_000) });
  const received = await fingerprint(response.body ?? []);
  const ms = performance.now() - start;
  expectSame(received, await fingerprint(blocks(THROTTLED_BYTES)));
  return { ms, error: percentChange(THROTTLED_BYTES / rate * 1000, ms) };
}
