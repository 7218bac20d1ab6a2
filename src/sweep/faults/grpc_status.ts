import type { GrpcStatusName } from "../../base/shared/grpc_status.ts";
import { MARKER } from "../../rules/calls/failures.ts";
import type { Form } from "./fault.ts";

/** A stream that is reset reads as INTERNAL, which no client need retry. So a loss, too, is given as a status. */
export function grpcStatus(status: GrpcStatusName, options: object = {}, words = `it gets ${status}`): Form {
  return { words, rule: { grpc: { status, message: MARKER, ...options } } };
}
