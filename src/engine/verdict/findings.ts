import { Buffer } from "node:buffer";
import * as z from "zod";
import { type Finding, finding } from "../../base/api.ts";
import { HeaderList } from "../../net/http/header_list.ts";
import { isProtobuf } from "../../net/http/media_type.ts";
import type { TrafficRecord } from "../journal/record.ts";
import { redactUrl } from "../../base/redact/redact.ts";
import { CHECKS } from "./checks/list.ts";

const MAX_FINDINGS = 1000;
const MAX_ENTRIES = 100;
const MAX_URL = 500;

/** A finding as instances keep and share it. With no `call`, it stands for all those past the limit. */
export const keptFinding = z.object({
  kind: finding.shape.kind,
  call: z.object({
    id: z.number(),
    service: z.string().nullish(),
    /** Only if it was intercepted, and is not the service's name. */
    host: z.string().nullish(),
    method: z.string(),
    url: z.string(),
    operation: z.string().nullable(),
    isProtobuf: z.literal(true).optional(),
    site: z.string().optional(),
    test: z.string().optional(),
  }).optional(),
  what: z.string(),
  count: z.int(),
  entries: z.array(z.int()),
});

export type KeptFinding = z.output<typeof keptFinding>;
export type CallName = NonNullable<KeptFinding["call"]>;

export function callNameOf(
  { service, host, intercepted, method, url, operation, requestHeaders, origin }: Pick<
    TrafficRecord,
    "service" | "host" | "intercepted" | "method" | "url" | "operation" | "requestHeaders" | "origin"
  >,
  id: number,
): CallName {
  // A slice would keep the whole of a long URL in memory.
  const short = url.length > MAX_URL ? `${Buffer.from(url.slice(0, MAX_URL)).toString()}…` : url;
  return {
    id,
    service,
    host: intercepted && host !== service ? host : null,
    method,
    url: redactUrl(short),
    operation,
    isProtobuf: isProtobuf(new HeaderList(requestHeaders)) || undefined,
    site: origin?.sites[0] ?? origin?.testSite ?? undefined,
    test: origin?.during ?? undefined,
  };
}

/** Findings, with those of one kind on one call merged. */
export class Findings {
  readonly #all = new Map<string, KeptFinding>();

  constructor(...lists: Iterable<KeptFinding>[]) {
    for (const list of lists) for (const found of list) this.add(found);
  }

  /** `isRetold`: another instance found it, so it may be here already. */
  add(found: KeptFinding, { isRetold = false } = {}): void {
    const own = `${found.kind} ${found.call?.id}`;
    const hasRoom = this.#all.size < MAX_FINDINGS || this.#all.has(own);
    const key = hasRoom ? own : `${found.kind} undefined`;
    const before = this.#all.get(key);
    if (!before) return void this.#all.set(key, { ...found, call: hasRoom ? found.call : undefined });
    before.count = isRetold ? Math.max(before.count, found.count) : before.count + found.count;
    if (before.entries.length < MAX_ENTRIES) before.entries = firstEntries([...before.entries, ...found.entries]);
  }

  [Symbol.iterator](): Iterator<KeptFinding> {
    return this.#all.values();
  }
}

export function firstEntries(ids: number[]): number[] {
  return [...new Set(ids)].sort((a, b) => a - b).slice(0, MAX_ENTRIES);
}

export function toFinding({ kind, call, what, count, entries }: KeptFinding): Finding {
  const service = call?.service ?? null;
  const message = call
    ? [service, call.host && `(${call.host})`, call.method, call.url, call.operation, what].filter(Boolean).join(" ")
    : `${count} more of this kind, on calls past the ${MAX_FINDINGS} that are listed`;
  const { fix, protobufFix = fix } = CHECKS.find((check) => check.kind === kind)!;
  return {
    kind,
    service,
    message,
    fix: call?.isProtobuf ? protobufFix : fix,
    count,
    entries,
    ...call?.site && { site: call.site },
    ...call?.test && { test: call.test },
  };
}
