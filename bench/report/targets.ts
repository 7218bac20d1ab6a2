import { allTables, type Results } from "../results.ts";
import { SUITES } from "../scenarios/sweep_suites.ts";
import { SUBJECT } from "../servers/contenders.ts";
import { figure, ratio, type Table } from "../table.ts";
import { format, formatRatio } from "./format.ts";

export interface Judgement {
  what: string;
  target: string;
  measured: string;
  verdict: "met" | "missed" | "not measured";
}

/** Two timings this close are level: the load generator cannot tell them apart. */
const LEVEL_MS = 0.2;

/** Judges the subject against fixed limits, and against every rival of the run. */
export function targets(results: Results): Judgement[] {
  const tables: Record<string, Table | undefined> = Object.fromEntries(allTables(results).map((t) => [t.id, t]));
  const own = (id: string, key: string): number => figure(tables[id], SUBJECT, key);
  const judge = (
    id: string,
    what: string,
    target: string,
    value: number,
    text: string,
    isMet: boolean,
    contender = SUBJECT,
  ): Judgement => {
    if (tables[id]?.rows[contender]?.failure) return { what, target, measured: "failed", verdict: "missed" };
    if (Number.isNaN(value)) return { what, target, measured: "–", verdict: "not measured" };
    return { what, target, measured: text, verdict: isMet ? "met" : "missed" };
  };
  const limit = (
    id: string,
    key: string,
    what: string,
    test: "under" | "at least",
    bound: number,
    unit: string,
  ): Judgement => {
    const value = own(id, key);
    const isMet = test === "under" ? value < bound : value >= bound;
    return judge(id, what, `${test} ${bound}${unit}`, value, format(value) + unit, isMet);
  };
  const times = (id: string, key: string, what: string, other: string, bound: number): Judgement => {
    const value = ratio(tables[id], SUBJECT, other, key);
    const target = bound === 1 ? `ahead of ${other}` : `at least ${bound}× ${other}`;
    return judge(id, what, target, value, formatRatio(value), value >= bound);
  };
  const againstCaddy = (id: string, contender: string, what: string, bound: number): Judgement => {
    const value = ratio(tables[id], contender, "caddy", "rps");
    return judge(id, what, `at least ${bound}× caddy`, value, formatRatio(value), value >= bound, contender);
  };
  const sooner = (id: string, key: string, what: string, other: string, slackMs = 0): Judgement => {
    const [ours, theirs] = [own(id, key), figure(tables[id], other, key)];
    const target = slackMs ? `level with ${other} (${slackMs} ms) or better` : `ahead of ${other}`;
    const text = `${format(ours)} against ${format(theirs)} ms`;
    return judge(id, what, target, ours - theirs, text, ours < theirs + slackMs);
  };
  const none = (id: string, key: string, what: string): Judgement =>
    judge(id, what, "none", own(id, key), format(own(id, key)), own(id, key) === 0);
  const { rivals } = results;
  const growth = own("reload-time", "ms10000") / own("reload-time", "ms1000");

  return [
    againstCaddy("pass-through", SUBJECT, "One core, req/s", 2.4),
    ...rivals.map((name) => times("pass-through", "rps", "One core, req/s", name, name === "go" ? 3 : 2)),
    againstCaddy("pass-through", `${SUBJECT}-edge`, "The edge listener, req/s", 0.95),
    againstCaddy("grpc", SUBJECT, "Unary gRPC, calls/s", 0.6),
    againstCaddy("grpc", "bun", "The same on Bun", 1),
    ...rivals.map((name) => times("original-warm", "rps", "The originals' method, warm, req/s", name, 1)),
    ...rivals.map((name) => sooner("original-warm", "mean", "The originals' method, warm, mean", name)),
    ...rivals.map((name) => times("connection-close", "rps", "`Connection: close`, req/s", name, 1)),
    limit("routes-1000", "kept", "Throughput with 1,000 routes", "at least", 95, "%"),
    limit("rules-realistic", "kept", "Throughput with a realistic rule set", "at least", 88, "%"),
    limit("journal", "kept", "Throughput with the journal", "at least", 90, "%"),
    limit("verdict-cost", "kept", "Throughput with the verdict", "at least", 95, "%"),
    limit("capture", "kept", "Throughput with bodies captured", "at least", 90, "%"),
    limit("capture-posts", "kept", "The same for posts of 4 KiB", "at least", 90, "%"),
    limit("replay", "kept", "Replay's throughput, against forwarding's", "at least", 100, "%"),
    limit("replay-size", "kept", "Replay of 10,000 entries, against ten", "at least", 90, "%"),
    limit("interception", "kept", "Intercepted HTTPS against plain HTTP", "at least", 60, "%"),
    limit("interception-tls", "kept", "The same with a TLS upstream", "at least", 60, "%"),
    limit("interception-mitmproxy", "times", "Intercepted HTTPS against mitmproxy", "at least", 20, "×"),
    limit("sweep", "own", "A sweep's own time a trial", "under", 100, " ms"),
    ...Object.keys(SUITES).map((suite) => {
      const value = figure(tables["sweep-suites"], suite, "times");
      const what = `A sweep of 200 tests under ${suite}, against their own time`;
      return judge("sweep-suites", what, "at most 10×", value, formatRatio(value), value <= 10, suite);
    }),
    limit("sweep-memory", "growth", "A sweep's memory after 900 trials against 100", "under", 1.2, "×"),
    limit("store", "kept", "Throughput with a store", "at least", 80, "%"),
    ...rivals.map((name) => sooner("reload-time", "ms1000", "Reload of 1,000 routes", name)),
    judge(
      "reload-time",
      "Reload of 10,000 routes against 1,000",
      "linear: at most 12×",
      growth,
      formatRatio(growth),
      growth <= 12,
    ),
    none("reload-under-load", "lost", "Requests lost during reloads"),
    ...rivals.map((name) => sooner("latency-error", "p50", "Error on a 100 ms latency, median", name, LEVEL_MS)),
    ...rivals.map((name) => {
      const share = ratio(tables.held, SUBJECT, name, "p50");
      const [bound, target] = name === "go" ? [0.5, "at most half of go's"] : [1, `ahead of ${name}`];
      return judge("held", "Held requests, median lateness", target, share, formatRatio(share), share <= bound);
    }),
    none("held", "errors", "Held requests, errors"),
    ...rivals.filter((name) => name !== "go").map((name) => sooner("startup", "ms", "Start to first response", name)),
    limit("websockets", "kib", "Memory a WebSocket", "under", 44, " KiB"),
    times("tcp", "rps", "`redis-benchmark` through a TCP service, req/s", "nginx", 0.5),
    limit("tcp-idle", "kib", "Memory an idle TCP connection", "under", 20, " KiB"),
    limit("tcp-idle", "cold", "The same in a new process", "under", 20, " KiB"),
    times("upload", "speed", "A large upload, MB/s", "caddy", 0.5),
    limit("memory", "part4", "RSS under load", "under", 130, " MiB"),
    limit("mixed-load", "after", "RSS after a mixed load", "under", 250, " MiB"),
    limit("memory", "drift", "RSS drift after warm-up", "under", 5, "%"),
  ];
}
