import { outputOf } from "../servers/child.ts";
import { HELLO_PATH } from "../servers/payloads.ts";
import type { Server } from "../servers/server.ts";

export interface HeyReport {
  /** Of each request that got a 200. */
  timesMs: number[];
  rps: number;
}

/** Reads `hey -o csv`, which has a line for each answer and leaves out the requests that got none. */
export function parseHey(csv: string): HeyReport {
  const [head, ...lines] = csv.trim().split("\n").map((line) => line.split(","));
  const [time, status, offset] = ["response-time", "status-code", "offset"].map((name) => head.indexOf(name));
  if (time < 0) throw new Error(`hey gave no report: ${csv}`);
  const answers = lines.map((line) => line.map(Number)).filter((line) => line[status] === 200);
  const seconds = answers.reduce((latest, line) => Math.max(latest, line[offset] + line[time]), 0);
  return { timesMs: answers.map((line) => line[time] * 1000), rps: answers.length / seconds };
}

/** `requests` must be a multiple of `connections`, or hey sends fewer. */
export async function hey(server: Server, requests: number, connections: number): Promise<HeyReport> {
  const flags = ["-n", String(requests), "-c", String(connections), "-o", "csv", "-disable-redirects"];
  const report = parseHey(await outputOf(["hey", ...flags, server.url + HELLO_PATH]));
  if (report.timesMs.length < requests) throw new Error(`${requests - report.timesMs.length} of ${requests} failed`);
  await server.check();
  return report;
}
