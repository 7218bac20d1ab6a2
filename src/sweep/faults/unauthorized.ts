import type { TrafficRecord } from "../../engine/journal/record.ts";
import { HeaderList } from "../../net/http/header_list.ts";
import { answering, type SweepFault } from "./fault.ts";
import { grpcStatus } from "./grpc_status.ts";

export const unauthorized: SweepFault = {
  name: "unauthorized",
  heading: "401",
  description: "its token is refused once",
  form({ sample, failures, isGrpc }) {
    if (!tokenOf(sample) || sample.status === 401) return undefined;
    return isGrpc ? grpcStatus("UNAUTHENTICATED") : answering(failures.unauthorized);
  },
};

export function tokenOf({ requestHeaders }: TrafficRecord): string | undefined {
  return /^(?:bearer|token|oauth|dpop) +(\S+)$/i.exec(new HeaderList(requestHeaders).get("authorization") ?? "")?.[1];
}
