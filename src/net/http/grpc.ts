// What gRPC adds to HTTP/2: https://grpc.github.io/grpc/core/md_doc__p_r_o_t_o_c_o_l-_h_t_t_p2.html
import { HeaderList } from "./header_list.ts";
import type { Reply } from "./message.ts";
import { isGrpcType } from "../../base/shared/content_type.ts";
import { GRPC_STATUS_NAMES, type GrpcStatusName } from "../../base/shared/grpc_status.ts";

export const DEADLINE_EXCEEDED = 4;

export const PUSHBACK = "grpc-retry-pushback-ms";

/** Nothing on the wire tells a unary call from a stream, so a body that takes longer than this is taken for a stream. */
export const UNARY_MS = 200;

export function isGrpc(headers: HeaderList): boolean {
  return isGrpcType(headers.get("content-type"));
}

/** The trailers that end a call. */
export function statusFields(status: GrpcStatusName, message: string): string[] {
  const encoded = message.toWellFormed().replace(/[^ -$&-~]+|^ | $/g, encodeURIComponent);
  return ["grpc-status", String(GRPC_STATUS_NAMES.indexOf(status)), "grpc-message", encoded];
}

/** A response whose head is also its trailers. It is the only kind that a client's retry policy acts on. */
export function trailersOnly(fields: readonly string[], source: Reply["source"] = "fault"): Reply {
  return { status: 200, headers: new HeaderList(["content-type", "application/grpc", ...fields]), body: null, source };
}

/** The status with which a reply ends its call. One in the trailers counts only if those were sent. */
export function grpcStatusOf({ headers, trailers }: Reply, isWhole = false): number | null {
  const fields = isWhole && trailers?.();
  const text = (fields && fields.length > 0 ? new HeaderList(fields) : headers).get("grpc-status");
  return text !== undefined && /^\d{1,9}$/.test(text) ? Number(text) : null;
}

/** A reply's headers; for a call that failed, also its trailers, which say why and when to try again. */
export function fieldsOf({ headers, trailers }: Reply, grpcStatus: number | null): readonly string[] {
  return grpcStatus && trailers ? [...headers.raw, ...trailers()] : headers.raw;
}

/** Whether a reply's head says that the request has failed, in HTTP's way or in gRPC's. */
export function isFailure(reply: Reply): boolean {
  return reply.status >= 400 || !!grpcStatusOf(reply);
}

/** What gRPC clients make of the statuses of the proxy's own errors. */
const FROM_HTTP: Record<number, GrpcStatusName> = {
  400: "INTERNAL",
  403: "PERMISSION_DENIED",
  404: "UNIMPLEMENTED",
  500: "UNKNOWN",
};

/** An error of the proxy's own, in the form in which a gRPC client shows its cause. */
export function asGrpcError(reply: Reply): Reply {
  const { status, headers, body, reset } = reply;
  if (reset !== undefined) return reply;
  const fields = statusFields(FROM_HTTP[status] ?? "UNAVAILABLE", new TextDecoder().decode(body as Uint8Array).trim());
  return trailersOnly([...fields, "x-chaos-error", headers.get("x-chaos-error")!], "proxy");
}
