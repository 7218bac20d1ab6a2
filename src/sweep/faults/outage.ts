import type { SweepFault } from "./fault.ts";

const GATEWAY_PAGE = "<html><head><title>502 Bad Gateway</title></head><body><h1>502 Bad Gateway</h1></body></html>\n";

export const outage: SweepFault = {
  heading: "outage",
  words: "every attempt gets a 502",
  lasts: true,
  wait: "pauses",
  rule: () => ({ fail: { status: 502, headers: { "content-type": "text/html" }, body: GATEWAY_PAGE } }),
  grpc: { words: "every attempt gets UNAVAILABLE", rule: () => ({ grpc: { status: "UNAVAILABLE" } }) },
};
