// The kinds of value that options are made of. `x-kind` tells the config reader which spellings to accept, and forms
// which control to show.
import * as z from "zod";
import { GRPC_STATUS_NAMES, type GrpcStatusName } from "../../base/shared/grpc_status.ts";
import { HEADER_NAME, HEADER_VALUE } from "../../net/http/header_list.ts";
import { DEMO } from "../../net/http/target.ts";
import { isTcpUrl, parseTcpUrl } from "../../base/shared/tcp_url.ts";

export const MAX_TIME_MS = 24 * 60 * 60 * 1000;

export function time(min = 0): z.ZodNumber {
  const error = `expected a time from ${min} ms to 24 h, such as 200, 200ms, 1.5s or 2m`;
  return z.number(error).min(min, error).max(MAX_TIME_MS, error).meta({ "x-kind": "time" });
}

export function probability(): z.ZodNumber {
  const error = ({ input }: { input?: unknown }): string => {
    const hint = typeof input === "number" && input > 1 && input <= 100 ? `. Did you mean ${input}%?` : "";
    return `expected a probability from 0 to 1, or from 0% to 100%${hint}`;
  };
  return z.number({ error }).min(0, { error }).max(1, { error }).meta({ "x-kind": "probability" });
}

export function size(min = 0): z.ZodInt {
  const error = `expected a whole number of bytes, ${min} or more, such as 51200, 50kb or 50KiB`;
  return z.int(error).min(min, error).meta({ "x-kind": "size" });
}

export function whole(min: number, max?: number): z.ZodInt {
  const error = `expected a whole number${max === undefined ? `, ${min} or more` : ` from ${min} to ${max}`}`;
  const schema = z.int(error).min(min, error);
  return max === undefined ? schema : schema.max(max, error);
}

export function seed(): z.ZodType<string | number> {
  return z.union([z.string(), z.number()], "expected a number or text").meta({ "x-kind": "seed" });
}

/** `x-numbered` lets a name's place in the list stand for it. */
export function grpcStatus(): z.ZodType<GrpcStatusName> {
  const error = `expected a gRPC status, by its number from 0 to 16 or its name: ${GRPC_STATUS_NAMES.join(", ")}`;
  return z.enum(GRPC_STATUS_NAMES, error).meta({ "x-numbered": true });
}

/** The user's own JSON, which is taken as written. */
export function data(): z.ZodUnknown {
  return z.unknown().meta({ "x-kind": "data" });
}

export function headerName(): z.ZodString {
  const error = "expected a header name: letters, digits and - with no space or colon";
  return z.string(error).regex(HEADER_NAME, error);
}

export function headerValue(): z.ZodString {
  const error = "expected a header value: one line of Latin-1 text";
  return z.string(error).regex(HEADER_VALUE, error);
}

/** Header names to values, with a list for a header of several lines. `refused` names are the proxy's to set. */
export function headerMap(refused: Iterable<string>): z.ZodType<Record<string, string | string[]>> {
  const names = new Set(refused);
  const name = headerName().refine(
    (key) => !names.has(key.toLowerCase()),
    "this header belongs to the connection or its framing, so a rule cannot set it",
  );
  const value = z.union([headerValue(), z.array(headerValue())], "expected a header value, or a list of them");
  return z.record(name, value.meta({ "x-kind": "lines" }));
}

/** An upstream or a collector. */
export function httpUrl({ allowDemo = false, allowTcp = false } = {}): z.ZodString {
  return z.string("expected a URL, such as http://localhost:4000").superRefine((text, ctx) => {
    const problem = allowDemo && text === DEMO
      ? undefined
      : (allowTcp && isTcpUrl(text) ? tcpProblem : urlProblem)(text);
    if (problem) ctx.addIssue(problem);
  }).meta({ "x-kind": "url" });
}

function urlProblem(text: string): string | undefined {
  const url = /^https?:\/\/[^\s/$]\S*$/.test(text) && !text.includes("${") && URL.canParse(text) && new URL(text);
  if (isTcpUrl(text) && !tcpProblem(text)) return "expected an http or https URL; only a service's target may be TCP";
  if (!url || url.port === "0") return "expected an http or https URL, such as http://localhost:4000";
  if (url.username || url.password) return "expected a URL with no credentials; send them in an Authorization header";
  if (/[?#]/.test(text)) return "expected a URL with no query or fragment";
}

function tcpProblem(text: string): string | undefined {
  const url = text.includes("${") ? undefined : parseTcpUrl(text);
  if (!url || url.port === 0 || url.port! > 65535) {
    return "expected a URL with one host and a port, such as tcp://localhost:5432";
  }
  // Taken as TCP, a slip or one of these would pass its bytes, and meet no rule that was written for HTTP.
  if (/^(h+t+p+s*|[htps]{4,5}|wss?|grpcs?|h2c?)$/.test(url.scheme)) {
    return "expected http:// or https:// for what speaks HTTP, WebSockets or gRPC, or tcp:// for bare bytes";
  }
  if (/^(udp|unix|file)$|\+srv$/.test(url.scheme)) return `expected a host and a TCP port, which ${url.scheme} has not`;
  if (url.port === undefined) return `expected a port after the host, as in ${url.scheme}://${url.hostname}:5432`;
  if (url.scheme === "tcp" && url.around.join("") !== "tcp://") {
    return "expected only a host and a port after tcp://; to hand on a whole URL, give it its client's scheme";
  }
}

/** Reports that an option contradicts another or could never take effect. */
export function refuse(ctx: z.RefinementCtx, key: string | undefined, message: string): void {
  ctx.addIssue({ code: "custom", path: key === undefined ? [] : [key], message });
}
