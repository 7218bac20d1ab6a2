// The headers that say when to come back by the clock, and so differ in each answer.
import { time } from "../../schema/values.ts";
import { failure, USUAL_BODY } from "./failure.ts";

export const retryTimeOptions = {
  retryDateMs: time().optional().describe("Adds a `Retry-After` that is a date, at least this long after the answer"),
  rateLimitResetMs: time().optional()
    .describe("Adds a `RateLimit-Reset` in seconds since 1970, at least this long after the answer"),
};

const HEADERS = [
  { option: "retryDateMs", name: "retry-after", text: (seconds: number) => new Date(1000 * seconds).toUTCString() },
  { option: "rateLimitResetMs", name: "ratelimit-reset", text: String },
] as const;

export function failureWithTimes(
  options: Parameters<typeof failure>[0] & { [Option in keyof typeof retryTimeOptions]?: number },
): ReturnType<typeof failure> {
  const wanted = HEADERS.filter(({ option }) => options[option] !== undefined);
  // A page may read only the headers that are there when the answer is opened to it.
  const blanks = Object.fromEntries(wanted.map(({ name }) => [name, "0"]));
  const answer = failure({ ...options, headers: { ...options.headers, ...blanks } }, USUAL_BODY);
  return (ctx) => {
    const reply = answer(ctx);
    for (const { option, name, text } of wanted) {
      reply.headers.set(name, text(Math.ceil((ctx.now() + options[option]!) / 1000)));
    }
    return reply;
  };
}
