import { errorBody, type SweepFault } from "./fault.ts";

export const error: SweepFault = {
  heading: "error",
  words: "it gets a 503",
  rule: () => ({ fail: { status: 503, body: errorBody("Service unavailable") } }),
  grpc: { words: "it gets UNAVAILABLE", rule: () => ({ grpc: { status: "UNAVAILABLE" } }) },
};
