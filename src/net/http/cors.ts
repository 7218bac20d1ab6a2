// What a browser lets a page on another origin see (the Fetch standard, 3.3).
import { commaList } from "../../base/comma_list.ts";
import type { HeaderList } from "./header_list.ts";
import type { ProxiedRequest } from "./message.ts";

export function isPreflight({ method, headers }: Pick<ProxiedRequest, "method" | "headers">): boolean {
  return method === "OPTIONS" && headers.has("origin") && headers.has("access-control-request-method");
}

/** Lets the page that sent a request read an answer whole, with credentials too, unless the answer has its own CORS headers. */
export function openToPage(request: HeaderList, answer: HeaderList): void {
  const origin = request.get("origin");
  if (origin === undefined) return;
  const names = [...answer].map(([name]) => name.toLowerCase());
  if (names.some((name) => name.startsWith("access-control-"))) return;
  answer.append("Access-Control-Allow-Origin", origin);
  answer.append("Access-Control-Allow-Credentials", "true");
  // With credentials, * is only a name. It covers what later rules add for the other pages.
  answer.append("Access-Control-Expose-Headers", [...new Set([...names, "x-chaos-faults", "*"])].join(", "));
  answer.append("Vary", "Origin");
}

/** Whether whoever sent a request could read this header of its answer. Only a browser keeps one back. */
export function couldRead(name: string, request: HeaderList, answer: HeaderList): boolean {
  const [origin, site, mode] = ["origin", "sec-fetch-site", "sec-fetch-mode"].map((header) => request.get(header));
  const isOwnOrigin = site ? site === "same-origin" : origin?.replace(/^https?:\/\//, "") === request.get("host");
  if (mode === "navigate" || mode === "no-cors" && !isOwnOrigin) return false;
  if (origin === undefined || isOwnOrigin) return true;
  const allowed = answer.get("access-control-allow-origin");
  const exposed = commaList(answer.get("access-control-expose-headers")?.toLowerCase());
  const allowsCredentials = allowed === origin && answer.get("access-control-allow-credentials") === "true";
  if (allowed !== origin && allowed !== "*" || request.has("cookie") && !allowsCredentials) return false;
  // * exposes nothing to a request with credentials, and one with no cookie may still be such a request.
  return exposed.includes(name) || exposed.includes("*") && !allowsCredentials;
}
