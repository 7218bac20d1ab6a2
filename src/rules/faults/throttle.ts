import type { LRUCache } from "lru-cache";
import * as z from "zod";
import { growingCache } from "../../base/cache.ts";
import { hash } from "../../base/hash.ts";
import { knownLength, type Message } from "../../net/http/body.ts";
import { size } from "../schema/values.ts";
import { fault, type FaultContext } from "./fault.ts";
import { onBody } from "./support/body_fault.ts";
import { clientKey, keyOf } from "./support/client_key.ts";
import { paced } from "./support/pace.ts";

const REMEMBERED_CLIENTS = 10_000;

export const throttle = fault({
  name: "throttle",
  description: "Paces each body to a number of bytes a second.",
  options: z.object({
    rate: size(1).describe("Bytes a second"),
    chunkSize: size(1).default(16384).describe("The largest piece that is sent at once"),
    burst: size().default(0).describe(
      "Bytes that pass unpaced. Each client's allowance refills at the rate while idle",
    ),
    key: clientKey,
    direction: z.enum(["response", "request", "both"]).default("response").describe("Which bodies are paced"),
  }),
  example: { rate: "50kb", chunkSize: "1kb" },
  onTcp: { without: ["key"] },
  explain: ({ rate, direction }) =>
    `paces ${direction === "both" ? "both bodies" : `the ${direction}`} to ${rate} bytes a second`,
  create({ rate, chunkSize, burst, key, direction }) {
    const detail = `paced to ${rate} bytes a second`;
    let allowances: LRUCache<number, { left: number; at: number }> | undefined;

    function spending(ctx: FaultContext, side: string): (bytes: number) => number {
      allowances ??= growingCache(REMEMBERED_CLIENTS);
      const client = hash(keyOf(ctx, key), hash(side));
      const allowance = allowances.get(client) ?? { left: burst, at: ctx.now() };
      allowance.left = Math.min(burst, allowance.left + Math.max(0, ctx.now() - allowance.at) / 1000 * rate);
      allowances.set(client, allowance);
      return (bytes) => {
        const spent = Math.min(Math.floor(allowance.left), bytes);
        allowance.left -= spent;
        allowance.at = ctx.now() + (bytes - spent) / rate * 1000;
        return spent;
      };
    }

    function pace(ctx: FaultContext, message: Message, side: string): void {
      const free = burst > 0 ? spending(ctx, side) : undefined;
      ctx.arm("the body fitted in the burst");
      message.body = paced(ctx, message.body, { rate, chunkSize, free, held: () => ctx.fire(detail) });
    }

    return (ctx, next) => {
      if (direction !== "response" && knownLength(ctx.request) !== 0) {
        ctx.aroundUpstream((_, send) => {
          pace(ctx, ctx.request, "request");
          return send();
        });
      } else if (direction === "request") ctx.skip("the request has no body");
      if (direction !== "request") onBody(ctx, "pace", (_, reply) => pace(ctx, reply, "response"));
      return next();
    };
  },
});
