import { LRUCache } from "lru-cache";
import type { OtelOptions } from "../config/schema.ts";
import type { Tracer } from "./tracer.ts";

/** One tracer for each `otel` section, so that a reload which leaves it alone keeps its queue and its connection. */
export class Tracers {
  readonly #tracers = new LRUCache<string, Tracer>({ max: 16, dispose: (tracer) => void tracer.flush() });
  readonly #warn: (message: string) => void;

  constructor(warn: (message: string) => void) {
    this.#warn = warn;
  }

  async for(options: OtelOptions): Promise<Tracer> {
    const { createTracer } = await import("./tracer.ts");
    const key = JSON.stringify(options);
    if (!this.#tracers.has(key)) this.#tracers.set(key, createTracer(options, this.#warn));
    return this.#tracers.get(key)!;
  }

  async flush(): Promise<void> {
    await Promise.all([...this.#tracers.values()].map((tracer) => tracer.flush()));
  }
}
