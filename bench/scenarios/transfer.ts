import { once } from "node:events";
import { request } from "node:http";
import { text } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { setTimeout as sleep } from "node:timers/promises";
import type { Scenario } from "../lab.ts";
import { blocks, expectSame, fingerprint } from "../servers/payloads.ts";
import { startProxy } from "../servers/proxy.ts";
import type { Server } from "../servers/server.ts";
import { streamUpstream } from "../servers/upstreams.ts";
import { addRound, newTable } from "../table.ts";

const SLOW_MB_A_SECOND = 150;
const LIMIT_MS = 20_000;

export const transfer: Scenario = {
  name: "transfer",
  title: "Large bodies",
  contenders: ["caddy", "deno", "deno-edge", "bun"],
  quickContenders: ["deno", "deno-edge", "bun"],
  async run(lab) {
    const megabytes = lab.size(500, 5);
    const expected = await fingerprint(blocks(megabytes * 1e6));
    const layout = { columns: { growth: "Peak RSS growth MiB", speed: "MB/s" }, chart: "growth" };
    const down = newTable({ id: "download", title: `${megabytes} MB to a slow client`, ...layout });
    const up = newTable({ id: "upload", title: `An upload of ${megabytes} MB`, ...layout });

    const upstream = await streamUpstream();
    for (const [table, send] of [[down, download], [up, upload]] as const) {
      await lab.each(table, async (contender) => {
        await using proxy = await startProxy(contender, upstream);
        const start = performance.now();
        const growth = await proxy.server.rssGrowthMiB(async () => {
          expectSame(await send(proxy.server, megabytes * 1e6), expected);
        });
        addRound(table, contender.name, { growth, speed: megabytes * 1000 / (performance.now() - start) });
      });
    }
    const method = "Each body passes through a new process and is checked by length and CRC. The slow client reads " +
      `at most ${SLOW_MB_A_SECOND} MB/s; the upload declares its length and is not paced. RSS is read every 25 ms.`;
    return { method, tables: [down, up] };
  },
};

async function download({ url }: Server, bytes: number): Promise<string> {
  const response = await fetch(`${url}/download/${bytes}`, { signal: AbortSignal.timeout(LIMIT_MS) });
  const start = performance.now();
  return fingerprint(response.body ?? [], (read) => {
    const earlyMs = start + read / SLOW_MB_A_SECOND / 1000 - performance.now();
    return earlyMs > 10 ? sleep(earlyMs) : undefined;
  });
}

/** Uses node:http, because fetch cannot declare the length of a streamed body. */
async function upload({ url }: Server, bytes: number): Promise<string> {
  const headers = { "content-type": "application/octet-stream", "content-length": bytes };
  const sending = request(`${url}/upload`, { method: "POST", headers, signal: AbortSignal.timeout(LIMIT_MS) });
  const [[response]] = await Promise.all([once(sending, "response"), pipeline(blocks(bytes), sending)]);
  return `${response.statusCode === 200 ? "" : `status ${response.statusCode}: `}${await text(response)}`;
}
