import { LRUCache } from "lru-cache";
import type { OtelOptions } from "../../rules/config/schema.ts";
import type { Reply } from "../../net/http/message.ts";
import type { Observed, Observer } from "../journal/observer.ts";
import type { TrafficRecord } from "../journal/record.ts";
import type { RequestSpan, Tracer } from "./tracer.ts";

interface Traced extends Observed {
  readonly tracer: Tracer | undefined;
  readonly snapshot: { readonly ruleSet: { routeOf(method: string, url: string): string | undefined } };
}

/** One tracer for each `otel` section, so that a reload which leaves it alone keeps its queue and its connection. */
export class Tracers implements Observer<Traced> {
  readonly #spans = new Map<number, RequestSpan>();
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

  onStart(exchange: Traced): void {
    const { id, tracer, request, lane } = exchange;
    if (tracer) this.#spans.set(id, tracer.start(request, lane, routeOf(exchange)));
  }

  onHead({ id, tracer }: Traced, { status }: Reply): void {
    if (tracer) this.#spans.get(id)?.answered(status);
  }

  onEnd({ id, tracer }: Traced, record: TrafficRecord): void {
    if (!tracer) return;
    this.#spans.get(id)?.end(record);
    this.#spans.delete(id);
  }

  async flush(): Promise<void> {
    await Promise.all([...this.#tracers.values()].map((tracer) => tracer.flush()));
  }
}

function routeOf({ snapshot, request }: Traced): string | undefined {
  try {
    return snapshot.ruleSet.routeOf(request.method, request.url);
  } catch {
    // The request itself is about to be refused for that.
    return undefined;
  }
}
