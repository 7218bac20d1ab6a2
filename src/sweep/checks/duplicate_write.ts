import type { TrafficRecord } from "../../engine/journal/record.ts";
import { duplicateWrite as finding } from "../../engine/verdict/checks/duplicate_write.ts";
import { HeaderList } from "../../net/http/header_list.ts";
import { isProtobuf } from "../../net/http/media_type.ts";
import { type Check, type Evidence, sentence, type Sign } from "./check.ts";
import { unlessSdks } from "./sdk.ts";
import { isTelemetry, isUndoing } from "./writes.ts";

/** The upstream accepted a write more often than with no fault, and not under one key. */
export const duplicateWrite: Check = (evidence) => {
  const { run: { records }, baseline, rules } = evidence;
  const isUndone = (copies: TrafficRecord[]): boolean =>
    records.slice(records.indexOf(copies[0]), records.indexOf(copies.at(-1)!))
      .some((record) => isUndoing(record) && !copies.includes(record) && !baseline.calls(record));
  return baseline.writes.repeatedIn(records)
    .filter((copies) =>
      copies[0].effect === "write" && !isUndone(copies) && !rules.ignores("duplicate-write", copies[0])
    )
    .map((copies) => unlessSdks(signOf(copies, evidence), copies.slice(1)));
};

function signOf(copies: TrafficRecord[], { trial, hits, run, endpoints }: Evidence): Sign {
  const [record] = copies;
  const endpoint = endpoints.of(record)!;
  const times = copies.length === 2 ? "twice" : `${copies.length} times`;
  const keys = record.keys.length === 0 ? "with no idempotency key" : "under different idempotency keys";
  const isOwnFault = hits.some(({ call }) => call.endpoint === endpoint);
  return {
    kind: "duplicate-write",
    level: isTelemetry(record) ? "advice" : "bug",
    outcome: "finding",
    record,
    cause: "caller",
    proof: "traffic",
    headline: sentence(trial, `is written ${times}`, endpoint.id),
    details: [`The upstream accepted the same write ${times}, ${keys}.`],
    fix: isOwnFault ? fixFor(record) : `Retry only the call that failed. Or: ${fixFor(record)}`,
    finding: run.findings.find(({ kind, entries }) => kind === "duplicate-write" && entries.includes(record.id)),
  };
}

function fixFor({ keys, requestHeaders }: TrafficRecord): string {
  if (keys.length > 0) {
    return "Make the idempotency key once, outside every retry loop. An SDK makes a new one for each call.";
  }
  return isProtobuf(new HeaderList(requestHeaders)) ? finding.protobufFix! : finding.fix;
}
