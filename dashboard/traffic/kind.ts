import type { Entry } from "../../src/base/api.ts";
import { isGrpcType } from "../../src/base/shared/content_type.ts";

/** What became of a request, told apart by whose doing it was. */
export const KINDS = {
  passed: "Passed",
  disturbed: "Disturbed",
  injected: "Injected",
  real: "Real error",
  left: "Client left",
};

export type Kind = keyof typeof KINDS;

export function kindOf(entry: Entry): Kind {
  const { outcome, status, grpcStatus, spoiled } = entry;
  const isFailure = (status ?? 0) >= 400 || !!grpcStatus;
  if (spoiled || outcome === "dropped") return "injected";
  if (outcome === "client-left") return "left";
  // A fault may answer well, as `cors` does to a preflight.
  if (outcome === "injected") return isFailure ? "injected" : "disturbed";
  if (outcome === "upstream-error" || isFailure || lacksGrpcStatus(entry)) return "real";
  return isFaulted(entry) ? "disturbed" : "passed";
}

/** A gRPC call that ends without a status has failed, whatever HTTP says. */
export function lacksGrpcStatus({ grpcStatus, protocol, responseHeaders }: Entry): boolean {
  return grpcStatus === null && protocol === "HTTP/2" && isGrpcType(contentTypeIn(responseHeaders));
}

export function isFaulted({ faults }: Pick<Entry, "faults">): boolean {
  return faults.some(({ skipped }) => !skipped);
}

export function targetOf({ path, query }: Pick<Entry, "path" | "query">): string {
  return query ? `${path}?${query}` : path;
}

export function contentTypeIn(headers: Entry["requestHeaders"]): string | undefined {
  return [headers["content-type"] ?? []].flat()[0];
}
