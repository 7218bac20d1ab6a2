import type { TrafficRecord } from "../../engine/journal/record.ts";
import { isGrpc } from "../../net/http/grpc.ts";
import { HeaderList } from "../../net/http/header_list.ts";
import { parseFields, queryOf } from "../../net/http/request_target.ts";
import { failuresOf } from "../../rules/calls/failures.ts";
import { contentOf } from "../texts.ts";
import type { Situation } from "./fault.ts";

const known = new WeakMap<TrafficRecord, Situation>();

export function situationOf(sample: TrafficRecord): Situation {
  if (!known.has(sample)) {
    const { method, url, host, status } = sample;
    const headers = new HeaderList(sample.requestHeaders);
    const failures = failuresOf({
      host: host ?? "",
      request: { method, url, headers, query: parseFields(queryOf(url)) },
      content: contentOf(sample, "request"),
      answer: {
        status: status ?? 0,
        headers: new HeaderList(sample.responseHeaders),
        content: contentOf(sample, "response"),
      },
    });
    known.set(sample, { sample, failures, isGrpc: isGrpc(headers) });
  }
  return known.get(sample)!;
}
