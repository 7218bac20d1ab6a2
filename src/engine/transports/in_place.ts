// What the transports that answer in place of an upstream have in common.
import type { Origin } from "../../base/origin.ts";
import { SOURCE_HEADER } from "../../base/shared/in_place.ts";
import { buffer } from "../../net/http/body.ts";
import { decodedWhole } from "../../net/http/content_coding.ts";
import { openToPage } from "../../net/http/cors.ts";
import { isGrpc } from "../../net/http/grpc.ts";
import { HeaderList } from "../../net/http/header_list.ts";
import type { ProxiedRequest, Reply } from "../../net/http/message.ts";
import type { Caller, Transport, UpstreamRequest } from "../../net/upstream/transport.ts";
import type { Recorded } from "../../rules/recording/recorded.ts";

export type Sender = Pick<Transport, "send">;

/** The exchange that a call is made for. */
export interface Subject {
  readonly request: ProxiedRequest;
  readonly ended: boolean;
  readonly spoiled: boolean;
  readonly sent: Reply | undefined;
}

/** A gRPC call may be a stream that waits for its answer, so it gets only so many short waits for its body. */
const GRPC_WAITS = 5;

/** The call with its body in memory; and that body decompressed, or the reason why it cannot be had. */
export async function withWholeBody(
  call: UpstreamRequest,
  limit: number,
): Promise<[UpstreamRequest, Uint8Array | string]> {
  const message = { headers: new HeaderList(call.headers), body: call.body };
  let bytes = await buffer(message, limit);
  for (let i = 1; i < GRPC_WAITS && typeof bytes === "string" && isGrpc(message.headers); i++) {
    bytes = await buffer(message, limit);
  }
  const body = typeof bytes === "string" || bytes.length === 0 ? bytes : decompressed(message.headers, bytes, limit);
  return [message.body === call.body ? call : { ...call, body: message.body }, body];
}

/** `aws-chunked` compresses nothing: it frames an upload, and is the same for the same bytes. */
export function decompressed(headers: HeaderList, bytes: Uint8Array, limit: number): Uint8Array | string {
  return headers.get("content-encoding")?.includes("aws-chunked") ? bytes : decodedWhole(headers, bytes, limit);
}

export function asUpstreamReply(
  reply: Reply,
  source: "stub" | "recording",
  { request }: Subject,
  caller: Caller,
): Reply {
  caller.reachedUpstream = true;
  reply.headers.append(SOURCE_HEADER, source);
  openToPage(request.headers, reply.headers);
  if (request.method === "HEAD") reply.body = null;
  return reply;
}

/** A test is known by one name, however often it runs. */
export function makerOf(origin: Origin | undefined): Pick<Recorded, "test" | "isFixture"> {
  return {
    test: origin && (origin.during ?? "").replace(/ \(run \d+\)$/, ""),
    isFixture: origin?.isFixture || undefined,
  };
}
