import type { Preset } from "../../base/api.ts";

function preset(name: string, description: string, ...rules: [label: string, ...lines: string[]][]): Preset {
  const yaml = rules.map(([label, ...lines]) => [`- name: ${name} ${label}`, ...lines].join("\n  ") + "\n").join("");
  return { name, description, yaml };
}

/** The first four have the names and the figures of the Node original's. */
export const PRESETS: readonly Preset[] = [
  preset(
    "mobile-3g",
    "A slow phone connection: long round trips, 50 KiB a second, and the odd lost connection.",
    ["round trip", "latencyRange: { minMs: 100, maxMs: 300 }"],
    ["bandwidth", "throttle: { rate: 50KiB, chunkSize: 1KiB, burst: 10KiB }"],
    ["drops", "dropConnection: { prob: 1% }"],
  ),
  preset(
    "flaky-backend",
    "A service having a bad day: uneven latency, some 503s, a few dropped connections.",
    ["jitter", "latencyRange: { minMs: 20, maxMs: 150 }"],
    ["errors", "failRandomly: { rate: 5%, status: 503 }"],
    ["drops", "dropConnection: { prob: 2% }"],
  ),
  preset(
    "burst-errors",
    "A 500 on each fifth request and a 503 on a tenth of the rest, for retries and circuit breakers.",
    ["latency", "latency: 50"],
    ["500s", "failNth: { n: 5, status: 500 }"],
    ["503s", "failRandomly: { rate: 10%, status: 503 }"],
  ),
  preset(
    "timeout-storm",
    "Waits of 1 to 8 seconds, many of which end in a 504 or a dropped connection.",
    ["waits", "latencyRange: { minMs: 1s, maxMs: 8s }"],
    ["drops", "dropConnection: { prob: 10% }"],
    ["504s", "failRandomly: { rate: 15%, status: 504 }"],
  ),
  preset(
    "lost-response",
    "The first write to each URL is carried out, but its answer is lost. Does the retry write twice?",
    [
      "first write",
      "when: { method: [POST, PUT, PATCH, DELETE], first: 1, per: url }",
      "dropConnection: { phase: response }",
    ],
  ),
  preset(
    "rate-limited",
    "Five requests in ten seconds for each client, then 429 with Retry-After.",
    ["quota", "rateLimit: { limit: 5, windowMs: 10s }"],
  ),
  preset(
    "llm-stream",
    "A model API under load: slow tokens, and streams that stall, report an error or break off.",
    ["slow tokens", "sse: { delayMs: 40 }"],
    ["stall", "when: { probability: 20% }", "sse: { stallAfter: 2, stallMs: 3s }"],
    [
      "overload",
      "when: { probability: 15% }",
      "sse: { injectAfter: 3, inject: { event: error, data: { error: { message: Overloaded } } }, endAfter: 3 }",
    ],
    ["cut", "when: { probability: 15% }", "sse: { cutAfter: 4 }"],
  ),
  preset(
    "flaky-socket",
    "WebSockets that lag, lose and repeat messages, and break after twenty.",
    ["messages", "websocket: { delayMs: 100, dropRate: 5%, duplicateRate: 5%, cutAfter: 20 }"],
  ),
];
