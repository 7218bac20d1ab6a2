import { setTimeout as sleep } from "node:timers/promises";
import { type Scenario, SUBJECT_ALONE } from "../lab.ts";
import { blocks, expectSame, HELLO_PATH } from "../servers/payloads.ts";
import { startProxy } from "../servers/proxy.ts";
import type { Rules } from "../servers/rules.ts";
import { streamUpstream } from "../servers/upstreams.ts";
import { addRound, newTable } from "../table.ts";

const CLIENTS = 50;
const [LARGE] = blocks(250_000);

interface Kind {
  /** How many of each 20 requests. */
  share: number;
  path: string;
  body?: (id: number) => string | Uint8Array<ArrayBuffer>;
  /** When the client gives up: after so many ms, or at the first of the body. */
  leaves?: number | "in the body";
  /** The status, or how it has to end without one. */
  expected: string;
}

const order = (id: number): string => JSON.stringify({ id, note: "x".repeat(4000) });

const KINDS: readonly Kind[] = [
  { share: 8, path: HELLO_PATH, expected: "200" },
  { share: 3, path: "/orders", body: order, expected: "200" },
  { share: 2, path: "/failing", body: order, expected: "503" },
  { share: 1, path: "/lost", body: order, expected: "broken" },
  { share: 1, path: "/delayed", expected: "200" },
  { share: 1, path: "/hanging", leaves: 20, expected: "left" },
  { share: 1, path: "/download/1000000", expected: "200" },
  { share: 1, path: "/download/5000000", leaves: "in the body", expected: "left" },
  { share: 1, path: "/download/500000", expected: "broken" },
  { share: 1, path: "/upload", body: () => LARGE, expected: "200" },
];

const rules: Rules = () => ({
  routes: {
    "/failing": [{ fail: { status: 503 } }],
    "/lost": [{ dropConnection: { phase: "response" } }],
    "/delayed": [{ latency: 20 }],
    "/hanging": [{ hang: {} }],
    "/download/500000": [{ truncate: { bytes: 100_000 } }],
  },
});

export const mixedLoad: Scenario = {
  name: "mixed-load",
  title: "Memory after a mixed load",
  ...SUBJECT_ALONE,
  async run(lab) {
    const count = lab.size(40_000, 100);
    const table = newTable({
      id: "mixed-load",
      title: "RSS in MiB",
      columns: { idle: "At start", peak: "At its highest", after: "1 s after the load" },
    });
    const turns = KINDS.flatMap((kind) => Array<Kind>(kind.share).fill(kind));
    const upstream = await streamUpstream();
    await lab.each(table, async (contender) => {
      const { server } = await startProxy(contender, upstream, { rules });
      const idle = server.rssMiB();
      let sent = 0;
      const client = async (): Promise<void> => {
        while (sent < count) {
          const kind = turns[sent++ % turns.length];
          expectSame(`${kind.path} ${await send(server.url, kind, sent)}`, `${kind.path} ${kind.expected}`);
        }
      };
      const growth = await server.rssGrowthMiB(async () => {
        await Promise.all(Array.from({ length: CLIENTS }, client));
      });
      await sleep(lab.size(1000, 0));
      addRound(table, contender.name, { idle, peak: idle + growth, after: server.rssMiB() });
    });
    const method =
      `${CLIENTS} clients send ${count.toLocaleString("en")} requests, each to a URL of its own. Of each ` +
      "20, 8 are small reads and 3 are posts of 4 kB. 2 posts get a 503, and one loses its answer. One read is delayed, " +
      "and one hangs until its client leaves. There is an upload of 250 kB and a download of 1 MB; another download " +
      "is given up by its client, and a third is cut. Each must end as expected.";
    return { method, tables: [table] };
  },
};

/** Gives the status of an answer that came whole, `left` or `broken`. */
async function send(url: string, { path, body, leaves }: Kind, id: number): Promise<string> {
  const content = body?.(id);
  const headers = typeof content === "string" ? { "content-type": "application/json" } : undefined;
  const signal = AbortSignal.timeout(typeof leaves === "number" ? leaves : 20_000);
  try {
    const response = await fetch(`${url}${path}?id=${id}`, {
      method: body ? "POST" : "GET",
      headers,
      body: content,
      signal,
    });
    for await (const _ of response.body!) if (leaves === "in the body") return "left";
    return String(response.status);
  } catch {
    return signal.aborted ? "left" : "broken";
  }
}
