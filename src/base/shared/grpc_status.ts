/** In the order of their numbers, each with the HTTP status that `google.rpc.Code` gives for it. */
const STATUSES = {
  OK: 200,
  CANCELLED: 499,
  UNKNOWN: 500,
  INVALID_ARGUMENT: 400,
  DEADLINE_EXCEEDED: 504,
  NOT_FOUND: 404,
  ALREADY_EXISTS: 409,
  PERMISSION_DENIED: 403,
  RESOURCE_EXHAUSTED: 429,
  FAILED_PRECONDITION: 400,
  ABORTED: 409,
  OUT_OF_RANGE: 400,
  UNIMPLEMENTED: 501,
  INTERNAL: 500,
  UNAVAILABLE: 503,
  DATA_LOSS: 500,
  UNAUTHENTICATED: 401,
};

export type GrpcStatusName = keyof typeof STATUSES;

export const GRPC_STATUS_NAMES = Object.keys(STATUSES) as GrpcStatusName[];

/** Clients read a number that they do not know as UNKNOWN. */
export function grpcStatusName(code: number): GrpcStatusName {
  return GRPC_STATUS_NAMES[code] ?? "UNKNOWN";
}

/** The HTTP status that means the same as a response's outcome. */
export function statusMeant(
  { status, grpcStatus }: { status: number | null; grpcStatus: number | null },
): number | null {
  return grpcStatus ? STATUSES[grpcStatusName(grpcStatus)] : status;
}
