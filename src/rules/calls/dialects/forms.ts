// What the dialects' failures are made of.
import type { Answer, Sample } from "./dialect.ts";

/** Every injected error's text holds this, by which a sweep knows it again in an exception, a result or a later write. */
export const MARKER = "chaos-fault";

export function marked(words: string): string {
  return `${words} (${MARKER})`;
}

/** A throttle that says in `Retry-After` how long to pause. */
export function withPause(answer: Answer): (seconds: number) => Answer {
  return (seconds) => ({ ...answer, headers: { ...answer.headers, "retry-after": String(seconds) } });
}

/** A 404 is for a thing that is fetched by its address. A search or an RPC that finds nothing says so in another way. */
export function ifFetched({ request: { method } }: Sample, notFound: Answer): Answer | undefined {
  return method === "GET" || method === "HEAD" ? notFound : undefined;
}
