import { answering, type SweepFault } from "./fault.ts";

export const badAnswer: SweepFault = {
  name: "bad-answer",
  heading: "bad",
  description: "an error inside a 200",
  form: ({ failures: { badAnswer }, sample }) =>
    sample.status! < 300 ? answering(badAnswer, `it gets an error inside a ${badAnswer?.status}`) : undefined,
};
