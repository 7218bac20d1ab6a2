// The well-known SDKs say in a header when a request is a retry of their own.
import type { TrafficRecord } from "../../engine/journal/record.ts";
import { HeaderList } from "../../net/http/header_list.ts";
import type { Sign } from "./check.ts";

const OWN_RETRIES: Record<string, RegExp> = {
  "amz-sdk-request": /attempt=(?!1\b)/,
  "x-stainless-retry-count": /^[1-9]/,
  "x-goog-api-client": /gccl-attempt-count\/(?!1\b)/,
};

/** The product that a request's `User-Agent` names first. */
export function agentOf({ requestHeaders }: TrafficRecord): string | undefined {
  return new HeaderList(requestHeaders).get("user-agent")?.split(" ")[0].slice(0, 60);
}

/** What an SDK does by its own retries is advice, and is given once. `retries` are the attempts after the first. */
export function unlessSdks(sign: Sign, retries: readonly TrafficRecord[]): Sign {
  const isOwn = ({ requestHeaders }: TrafficRecord): boolean =>
    Object.entries(OWN_RETRIES).some(([name, value]) => value.test(new HeaderList(requestHeaders).get(name) ?? ""));
  if (retries.length === 0 || !retries.every(isOwn)) return sign;
  const sdk = agentOf(sign.record)?.split("/")[0] || "an SDK";
  const fix = `These retries are ${sdk}'s own. If they do harm here, change its retry settings.`;
  return { ...sign, level: "advice", cause: { sdk }, fix };
}
