import type { VNode } from "preact";
import type { Entry, OpenEntry } from "../../src/base/api.ts";
import { bytes } from "../parts/format.ts";
import { targetOf } from "./kind.ts";

/** What a row is a request for. What most requests have in common is left to the details. */
export function Target({ entry }: { entry: Entry | OpenEntry }): VNode {
  const { path, query, operation, service, protocol, intercepted, host } = entry;
  const where = intercepted ? host : service && `${service} `;
  return (
    <>
      <span class="url" title={(where ?? "") + targetOf(entry)}>
        {where && <span class="muted">{where}</span>}
        {path}
        {"outcome" in entry && entry.tcp && `↑ ${bytes(entry.requestBytes!)} ↓ ${bytes(entry.responseBytes!)}`}
        {query && <span class="muted">?{query}</span>}
      </span>
      {operation && !path.endsWith(`/${operation}`) && <b class="operation" title={operation}>{operation}</b>}
      {(protocol === "HTTP/2" || entry.tcp) && <span class="badge plain protocol">{protocol}</span>}
    </>
  );
}
