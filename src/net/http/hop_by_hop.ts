import { commaList } from "../../base/comma_list.ts";
import type { HeaderList } from "./header_list.ts";

/** RFC 9110, 7.6.1, and the two that address a proxy (11.7). */
export const HOP_BY_HOP: ReadonlySet<string> = new Set([
  "connection",
  "keep-alive",
  "proxy-authenticate",
  "proxy-authorization",
  "proxy-connection",
  "te",
  "transfer-encoding",
  "upgrade",
]);

/** Spares most names from being lower-cased. */
const LENGTHS = new Set([...HOP_BY_HOP].map((name) => name.length));

/** Obeying `Connection` for these would change how the next hop frames or routes the message. */
const NEVER_NOMINATED = ["content-length", "transfer-encoding", "host"];

export function asksToClose(headers: HeaderList): boolean {
  return /\bclose\b/i.test(headers.get("connection") ?? "");
}

/** The headers that are meant for the other end, as names and values: all but those of this one connection. */
export function endToEnd({ raw }: HeaderList): string[] {
  const kept: string[] = [];
  let nominated = "";
  let codings = "";
  for (let i = 0; i < raw.length; i += 2) {
    const name = LENGTHS.has(raw[i].length) ? raw[i].toLowerCase() : "";
    if (name === "" || !HOP_BY_HOP.has(name)) kept.push(raw[i], raw[i + 1]);
    else if (name === "connection" && raw[i + 1] !== "keep-alive") nominated += `,${raw[i + 1]}`;
    else if (name === "transfer-encoding") codings += `,${raw[i + 1]}`;
  }
  if (codings !== "" && codings !== ",chunked") {
    // Only chunking is undone on the way in, so any other transfer coding is still on the bytes.
    const others = commaList(codings).filter((coding) => !/^(chunked|identity)$/i.test(coding));
    if (others.length > 0) kept.push("Transfer-Encoding", [...others, "chunked"].join(", "));
  }
  if (nominated === "") return kept;
  const names = new Set(commaList(nominated.toLowerCase()));
  for (const name of NEVER_NOMINATED) names.delete(name);
  return kept.filter((_, i) => !names.has(kept[i - i % 2].toLowerCase()));
}
