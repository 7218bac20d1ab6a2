import { plural } from "../../base/words.ts";
import { size } from "../schema/values.ts";
import { condition } from "./condition.ts";

export const bytes = condition({
  keys: {
    bytes: size(1).optional()
      .describe("For a TCP service: the client's message has just this size, which shows even under TLS"),
  },
  create: ({ bytes }) =>
    bytes === undefined ? undefined : ({ request: { body } }) => body instanceof Uint8Array && body.length === bytes,
  explain: ({ bytes }) => [bytes && `a message of ${plural(bytes, "byte")}`],
});
