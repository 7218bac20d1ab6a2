interface Context {
  setValue(key: symbol, value: unknown): Context;
}

interface ContextManager {
  active(): Context;
  with<T>(context: Context, work: () => T): T;
}

/** Where OpenTelemetry keeps its global state, and its key for switching tracing off. */
const API = Symbol.for("opentelemetry.js.api.1");
const SUPPRESS = Symbol.for("OpenTelemetry SDK Context Key SUPPRESS_TRACING");

/** With the runtime's tracing on, `fetch` appends a `traceparent` and `baggage` of its own to the client's. Not in here. */
export function untraced<T>(work: () => T): T {
  const contexts = (globalThis as { [API]?: { context?: ContextManager } })[API]?.context;
  return contexts ? contexts.with(contexts.active().setValue(SUPPRESS, true), work) : work();
}
