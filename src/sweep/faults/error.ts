import { answering, type SweepFault } from "./fault.ts";
import { grpcStatus } from "./grpc_status.ts";

export const error: SweepFault = {
  name: "error",
  heading: "error",
  description: "a passing error, such as a 503",
  course: "passes",
  form: ({ failures, isGrpc }) => isGrpc ? grpcStatus("UNAVAILABLE") : answering(failures.unavailable),
};
