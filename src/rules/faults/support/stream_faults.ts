import type * as z from "zod";
import { probability, refuse } from "../../schema/values.ts";
import type { FaultContext } from "../fault.ts";
import { formatShare, formatTime } from "../../../base/words.ts";

/** What can befall each event or message of a stream. */
interface StreamOptions {
  delayMs?: number;
  dropRate?: number;
  duplicateRate?: number;
}

export function rateOptions(noun: string): Record<"dropRate" | "duplicateRate", z.ZodOptional<z.ZodNumber>> {
  return {
    dropRate: probability().optional().describe(`The share of ${noun} that are lost`),
    duplicateRate: probability().optional().describe(`The share of ${noun} that are sent twice`),
  };
}

/** Refuses options of which none acts, or that contradict each other. Only one of `endings` can ever happen. */
export function checkStreamOptions(
  options: StreamOptions & Record<string, unknown>,
  endings: string[],
  ctx: z.RefinementCtx,
): void {
  const given = Object.keys(options).filter((key) => options[key] !== undefined && key !== "direction");
  if (given.length === 0) refuse(ctx, undefined, `expected something to do, such as ${endings[0]} or delayMs`);
  const [first, second] = endings.filter((key) => given.includes(key));
  if (second) refuse(ctx, second, `only one of ${first} and ${second} could take effect`);
  if (options.dropRate === 1 && options.duplicateRate) {
    refuse(ctx, "duplicateRate", "dropRate leaves none to duplicate");
  }
}

export function streamWords({ delayMs, dropRate, duplicateRate }: StreamOptions, noun: string): (string | false)[] {
  return [
    delayMs !== undefined && `delays ${noun} by ${formatTime(delayMs)}`,
    dropRate !== undefined && `loses ${formatShare(dropRate)} of ${noun}`,
    duplicateRate !== undefined && `repeats ${formatShare(duplicateRate)} of ${noun}`,
  ];
}

/** Draws the fate of each item of one stream, and keeps the journal's account of what was done to it. */
export class StreamEffects {
  readonly #ctx: FaultContext;
  readonly #counts = new Map<string, number>();

  constructor(ctx: FaultContext) {
    this.#ctx = ctx;
  }

  add(what: string): void {
    this.#counts.set(what, (this.#counts.get(what) ?? 0) + 1);
    this.#ctx.fire([...this.#counts].map(([name, count]) => count > 1 ? `${name} ×${count}` : name).join(", "));
  }

  /** How many times the next item is sent. */
  copies({ dropRate, duplicateRate }: StreamOptions, stream = ""): number {
    const lost = dropRate && this.#ctx.random(`drop ${stream}`) < dropRate;
    const repeated = duplicateRate && this.#ctx.random(`duplicate ${stream}`) < duplicateRate;
    if (lost || repeated) this.add(lost ? "dropped" : "duplicated");
    return lost ? 0 : repeated ? 2 : 1;
  }
}
