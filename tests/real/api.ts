// A stand-in for the APIs that real clients call. Its own count of commits is the truth that a verdict is held to.
import { createHash } from "node:crypto";
import { respond } from "../support/upstreams.ts";

const KEY_HEADERS = ["idempotency-key", "x-idempotency-key", "paypal-request-id"];
const KEY_FIELD = /"(?:idempotency_key|idempotencyKey|MessageDeduplicationId)":\s*"([^"]+)"/;

/** With `slowMs`, the first answer is that late. */
export function mockApi({ slowMs = 0 } = {}) {
  const api = { commits: 0, reply };
  const keys = new Set();
  let requests = 0;
  function reply(res, { method, url, headers, body }) {
    const cors = headers.origin && {
      "access-control-allow-origin": headers.origin,
      "access-control-allow-headers": headers["access-control-request-headers"] ?? "",
      connection: "close",
    };
    if (method === "OPTIONS") return respond(cors, "")(res);
    const isRead = method === "GET" || url.endsWith("/chat/completions") ||
      /ListQueues/.test(headers["x-amz-target"]) || /"query":"query/.test(body);
    const key = KEY_HEADERS.map((name) => headers[name]).find(Boolean) ?? KEY_FIELD.exec(body)?.[1];
    if (!isRead && !keys.has(key)) api.commits++;
    if (key) keys.add(key);
    const answer = { id: "1", data: { ok: true }, MD5OfMessageBody: createHash("md5").update("hi").digest("hex") };
    const send = () => respond({ "content-type": "application/json", ...cors }, JSON.stringify(answer))(res);
    if (requests++ > 0 || slowMs === 0) return send();
    const timer = setTimeout(send, slowMs);
    res.on("close", () => clearTimeout(timer));
  }
  return api;
}

export const FAULTS = {
  "a lost answer": { when: { first: 1 }, dropConnection: { phase: "response" } },
  "a late 503": { failFirstN: { n: 1, phase: "response" } },
  "a 503": { failFirstN: { n: 1 } },
  "a 429": { failFirstN: { n: 1, status: 429, headers: { "retry-after": 2 } } },
  "a slow upstream": { latency: 0 },
};
