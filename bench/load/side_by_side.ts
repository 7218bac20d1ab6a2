import type { Proxy } from "../servers/proxy.ts";
import type { Figures } from "../table.ts";
import { type Load, wrk } from "./wrk.ts";

export const SIDE_BY_SIDE =
  "Two processes share one pinned core and are loaded at the same time, each by `wrk -c50`, " +
  "so both meet the same noise. Throughput is the inverse ratio of their CPU time a request, and req/s is what " +
  "that time comes to on a whole core. The ratio by the clock is that of requests served, so it also shows waiting.";

export const SIDE_BY_SIDE_COLUMNS = {
  rps: "req/s",
  cpu: "CPU µs a request",
  baseCpu: "Baseline's CPU µs",
  kept: "Throughput, % of baseline",
  keptByClock: "The same by the clock",
};

export function compareLoads(base: Load, other: Load): Figures {
  const [kept, keptByClock] = [100 * base.cpu / other.cpu, 100 * other.rps / base.rps];
  return { rps: 1e6 / other.cpu, cpu: other.cpu, baseCpu: base.cpu, kept, keptByClock };
}

export async function sideBySide(base: Proxy, other: Proxy, seconds = 1, script?: string): Promise<Figures> {
  const [first, second] = await Promise.all(
    [base, other].map(({ server }) => wrk(server, { seconds, script, pin: "load" })),
  );
  return compareLoads(first, second);
}
