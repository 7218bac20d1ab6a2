// The bodies that a sweep keeps, to compare writes and to fail in an API's own form. They reach no report.
import type { Flow } from "../engine/journal/flow.ts";
import type { TrafficRecord } from "../engine/journal/record.ts";
import { toValidText } from "../net/http/charset.ts";
import { decodedWhole } from "../net/http/content_coding.ts";
import { HeaderList } from "../net/http/header_list.ts";
import { bodyKind } from "../net/http/media_type.ts";
import { Content } from "../rules/calls/content.ts";

/** Of one body, and of all of a run's. */
export const TEXT_BYTES = { body: 64 * 1024, run: 32 * 1024 * 1024 };

/** Call it as the request ends, since later bodies take the place of its own. */
export function textsOf(record: TrafficRecord): NonNullable<TrafficRecord["texts"]> {
  return {
    request: textOf(record.requestFlow, record.requestHeaders),
    response: textOf(record.responseFlow, record.responseHeaders),
  };
}

export function contentOf(record: TrafficRecord, side: "request" | "response"): Content {
  const isForm = bodyKind(new HeaderList(record[`${side}Headers`])) === "form";
  return new Content(record.texts?.[side] ?? "", { isForm });
}

function textOf(flow: Flow | undefined, headers: readonly string[]): string | undefined {
  const kept = flow?.kept === flow?.bytes ? flow?.read() : undefined;
  const plain = kept && decodedWhole(new HeaderList(headers), kept, TEXT_BYTES.body);
  return plain === undefined || typeof plain === "string" ? undefined : toValidText(plain, "utf-8");
}
