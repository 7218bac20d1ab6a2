import { outputOf } from "../servers/child.ts";
import { GRPC_MESSAGE, GRPC_PATH } from "../servers/payloads.ts";
import { scratchFile } from "../servers/scratch.ts";
import type { Server } from "../servers/server.ts";

export const H2LOAD_FLAGS = ["-c4", "-m16"];

export type H2loadReport = { rps: number; failed: number; bodyBytes: number };

export function parseH2load(text: string): H2loadReport {
  const [, rps, done, ok, bodyBytes] =
    text.match(/([\d.]+) req\/s,[^]*?(\d+) done,[^]*?status codes: (\d+) 2xx[^]*?\((\d+)\) data/)?.map(Number) ?? [];
  if (rps === undefined) throw new Error(`h2load gave no report: ${text}`);
  const errors = Number(text.match(/(\d+) failed/)![1]);
  return { rps, failed: Math.max(errors, done - ok), bodyBytes };
}

/** Makes so many unary calls, and throws unless each gets a message. `cpu` is the server's microseconds a call. */
export async function h2load(server: Server, calls: number): Promise<{ rps: number; cpu: number }> {
  const request = ["-H", "content-type: application/grpc", "-H", "te: trailers", "-d", scratchFile("q", GRPC_MESSAGE)];
  const before = server.cpuUs();
  const { rps, failed, bodyBytes } = parseH2load(
    await outputOf(["h2load", ...H2LOAD_FLAGS, `-n${calls}`, ...request, server.url + GRPC_PATH], "load"),
  );
  // A gRPC error is a 200 too, but has no message.
  const answered = Math.min(calls - failed, Math.floor(bodyBytes / GRPC_MESSAGE.length));
  if (answered < calls) throw new Error(`${calls - answered} of ${calls} calls failed`);
  return { rps, cpu: (server.cpuUs() - before) / calls };
}
