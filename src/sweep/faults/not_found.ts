import { statusMeant } from "../../base/shared/grpc_status.ts";
import { answering, type SweepFault } from "./fault.ts";
import { grpcStatus } from "./grpc_status.ts";

export const notFound: SweepFault = {
  name: "not-found",
  heading: "404",
  description: "a read gets a 404",
  // To take it for an empty result is often right.
  shows: ["crash", "broken-page", "hang"],
  form({ sample, failures, isGrpc }) {
    if (sample.effect !== "read" || statusMeant(sample)! >= 400) return undefined;
    if (isGrpc) return grpcStatus("NOT_FOUND");
    return sample.method === "GET" || sample.method === "HEAD" || sample.operation
      ? answering(failures.notFound)
      : undefined;
  },
};
