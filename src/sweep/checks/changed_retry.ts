import { plural } from "../../base/words.ts";
import type { TrafficRecord } from "../../engine/journal/record.ts";
import { HeaderList } from "../../net/http/header_list.ts";
import { pathOf } from "../../net/http/request_target.ts";
import { contentOf } from "../texts.ts";
import { type Check, type Evidence, type Hit, injectedStatus, recordsAfter, sentence, type Sign } from "./check.ts";

const MATTERS = /^(authorization|content-type|content-encoding|if-match|if-none-match|x-api-key|.*idempotency.*)$/i;

/** A fresh id or timestamp changes a body's length by less than this share. */
const SHORTER = 0.9;

/** A retry has an empty or shorter body, or has lost a header that matters. */
export const changedRetry: Check = (evidence) =>
  evidence.hits.flatMap((hit): Sign[] => {
    const retry = retryOf(hit, evidence);
    const words = retry && (lostBody(hit, retry) ?? lostHeader(hit, retry));
    if (!words) return [];
    const [does, detail, fix] = words;
    const headline = sentence(evidence.trial, does, hit.call.endpoint.id);
    const common = { level: "bug", outcome: "finding", cause: "site", proof: "traffic" } as const;
    return [{ ...common, kind: "changed-retry", record: hit.record, headline, details: [detail], fix }];
  });

/** The next request to the same URL, if the test does not make that one anyway. */
function retryOf(hit: Hit, { run, baseline }: Evidence): TrafficRecord | undefined {
  const { method, url, host, start, durationMs } = hit.record;
  const next = recordsAfter(hit, run).find((one) =>
    one.method === method && one.host === host && pathOf(one.url) === pathOf(url) && one.start >= start + durationMs / 2
  );
  const isSameCall = next?.url === url && (next.operation ?? hit.record.operation) === hit.record.operation;
  return isSameCall && !baseline.sends(next) ? next : undefined;
}

type Words = [does: string, detail: string, fix: string];

function lostBody({ sample }: Hit, retry: TrafficRecord): Words | undefined {
  const [whole, sent] = [sample.requestBytes!, retry.requestBytes!];
  const declared = Number(new HeaderList(retry.requestHeaders).get("content-length") ?? 0);
  // A fault, or an upstream that answers early, may leave a body unread.
  if (retry.bodyHash === null && retry.outcome !== "client-left" || sent >= SHORTER * whole) return undefined;
  // To send only the items that failed, or to resume, is a choice.
  const { json, format } = contentOf(retry, "request");
  const isChosen = json !== undefined || format === "form" || new HeaderList(retry.requestHeaders).has("content-range");
  if (sent > 0 && (isChosen || declared > sent)) return undefined;
  return [
    sent === 0 ? "is retried with an empty body" : "is retried with a part of its body",
    `Its body has ${plural(whole, "byte")}, and the retry sent ${sent}.`,
    "Rewind the stream, or make the body anew, before each attempt.",
  ];
}

function lostHeader(hit: Hit, retry: TrafficRecord): Words | undefined {
  const again = new HeaderList(retry.requestHeaders);
  const lost = hit.record.requestHeaders.find((name, i) => i % 2 === 0 && MATTERS.test(name) && !again.has(name));
  // After a 401, a client may try without its token.
  if (!lost || injectedStatus(hit) === 401) return undefined;
  const fix = "Build every attempt from the same headers, and do not change those while sending.";
  return [`is retried without its ${lost} header`, `The first attempt had ${lost}, and the retry did not.`, fix];
}
