import { outputOf, type Pin } from "../servers/child.ts";
import { HELLO_PATH } from "../servers/payloads.ts";
import type { Server } from "../servers/server.ts";

export interface WrkOptions {
  seconds?: number;
  connections?: number;
  /** Sends `Connection: close`, so that each request has a connection of its own. */
  close?: boolean;
  /** A Lua file that makes the requests. */
  script?: string;
  /** Speaks TLS, and names this in `Host`. */
  tlsHost?: string;
  pin?: Pin;
}

export type WrkReport = { requests: number; rps: number; p50: number; p99: number; errors: number };

/** `cpu` is the server's microseconds a request. */
export type Load = WrkReport & { cpu: number };

const MS_IN: Record<string, number> = { us: 0.001, ms: 1, s: 1000, m: 60_000 };

export function parseWrk(text: string): WrkReport {
  const totals = text.match(/(\d+) requests in[^]*Requests\/sec:\s*([\d.]+)/);
  if (!totals) throw new Error(`wrk gave no report: ${text}`);
  const percentile = (rank: number): number => {
    const [, value, unit] = text.match(new RegExp(`^\\s+${rank}%\\s+([\\d.]+)(\\w+)`, "m")) ?? [];
    return Number(value) * MS_IN[unit];
  };
  const errors = [...text.matchAll(/(?:connect|read|write|timeout|3xx responses:) (\d+)/g)]
    .reduce((sum, [, count]) => sum + Number(count), 0);
  return { requests: Number(totals[1]), rps: Number(totals[2]), p50: percentile(50), p99: percentile(99), errors };
}

/** Loads a server, and throws if a request fails or the body is wrong afterwards. */
export async function wrk(server: Server, options: WrkOptions = {}): Promise<Load> {
  const load = await wrkCountingErrors(server, options);
  if (load.errors > 0) throw new Error(`${load.errors} errors in ${load.requests} requests`);
  return load;
}

export async function wrkCountingErrors(
  server: Server,
  { seconds = 1, connections = 50, close, script, tlsHost, pin }: WrkOptions = {},
): Promise<Load> {
  const flags = ["-t1", `-c${connections}`, `-d${seconds}s`, "--timeout", "20s", "--latency"];
  if (close) flags.push("-H", "Connection: close");
  if (script) flags.push("-s", script);
  if (tlsHost) flags.push("-H", `Host: ${tlsHost}`);
  const url = tlsHost ? `https://127.0.0.1:${server.port}` : server.url;
  const before = server.cpuUs();
  const report = parseWrk(await outputOf(["wrk", ...flags, url + HELLO_PATH], pin));
  const cpu = (server.cpuUs() - before) / report.requests;
  await server.check();
  if (report.requests === 0) throw new Error(`no answer in ${seconds} s of load`);
  return { ...report, cpu };
}
