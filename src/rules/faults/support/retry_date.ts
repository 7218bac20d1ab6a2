import { time } from "../../schema/values.ts";
import { failure, USUAL_BODY } from "./failure.ts";

export const retryDateOption = time().optional()
  .describe("Adds a `Retry-After` that is a date, at least this long after the answer");

export function failureWithDate(options: Parameters<typeof failure>[0], ms: number): ReturnType<typeof failure> {
  // A page may read only the headers that are there when the answer is opened to it.
  const answer = failure({ ...options, headers: { ...options.headers, "retry-after": "0" } }, USUAL_BODY);
  return (ctx) => {
    const reply = answer(ctx);
    // A date has only whole seconds.
    reply.headers.set("retry-after", new Date(1000 * Math.ceil((ctx.now() + ms) / 1000)).toUTCString());
    return reply;
  };
}
