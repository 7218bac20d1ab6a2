import { answering, type SweepFault } from "./fault.ts";
import { grpcStatus } from "./grpc_status.ts";

export const outage: SweepFault = {
  name: "outage",
  heading: "outage",
  description: "every attempt gets an error, such as a gateway's 502",
  course: "lasts",
  wait: "pauses",
  form: ({ failures: { outage }, isGrpc }) =>
    isGrpc
      ? grpcStatus("UNAVAILABLE", {}, "every attempt gets UNAVAILABLE")
      : answering(outage, `every attempt gets a ${outage?.status}`),
  onTcp: () => ({ words: "it is down from", rule: { dropConnection: { mode: "reset" } }, isBlackout: true }),
};
