// Imported only for a config with `otel`, because the SDK is slow to load.
import { ROOT_CONTEXT, type Span, SpanKind, SpanStatusCode, trace } from "@opentelemetry/api";
import { W3CTraceContextPropagator } from "@opentelemetry/core";
import { OTLPTraceExporter } from "@opentelemetry/exporter-trace-otlp-http";
import { resourceFromAttributes } from "@opentelemetry/resources";
import {
  AlwaysOnSampler,
  BasicTracerProvider,
  BatchSpanProcessor,
  ParentBasedSampler,
} from "@opentelemetry/sdk-trace-base";
import type { OtelOptions } from "../../rules/config/schema.ts";
import { reason } from "../../base/reason.ts";
import { isGrpc } from "../../net/http/grpc.ts";
import { grpcStatusName, statusMeant } from "../../base/shared/grpc_status.ts";
import type { ProxiedRequest } from "../../net/http/message.ts";
import { VERSION } from "../../base/version.ts";
import { toEntry } from "../journal/entry.ts";
import type { TrafficRecord } from "../journal/record.ts";
import type { Entry } from "../../base/api.ts";

export interface RequestSpan {
  answered(status: number): void;
  end(record: TrafficRecord): void;
}

export interface Tracer {
  /** Starts a request's span and puts it in the request's `traceparent`. */
  start(request: ProxiedRequest, lane: string, route: string | undefined): RequestSpan;
  flush(): Promise<void>;
}

const propagator = new W3CTraceContextPropagator();

export function createTracer(options: OtelOptions, warn: (message: string) => void): Tracer {
  const url = options.endpoint.replace(/(\/v1\/traces)?$/, "/v1/traces");
  const headers = Object.fromEntries(
    Object.entries(options.headers ?? {}).map(([name, value]) => [name, String(value)]),
  );
  const exporter = new OTLPTraceExporter({ url, headers });
  let failing = false;
  const processor = new BatchSpanProcessor({
    export: (spans, done) =>
      exporter.export(spans, (result) => {
        if (result.error && !failing) warn(`spans are not reaching ${url}: ${reason(result.error)}`);
        failing = result.error !== undefined;
        done(result);
      }),
    shutdown: () => exporter.shutdown(),
  }, {
    scheduledDelayMillis: options.flushIntervalMs,
    maxExportBatchSize: Math.min(options.maxBatchSize, options.maxQueueSize),
    maxQueueSize: options.maxQueueSize,
  });
  const provider = new BasicTracerProvider({
    resource: resourceFromAttributes({ "service.name": options.serviceName }),
    sampler: new ParentBasedSampler({ root: new AlwaysOnSampler() }),
    spanProcessors: [processor],
  });
  const tracer = provider.getTracer("chaos-edge", VERSION);
  return {
    start({ method, scheme, headers, addressee }, lane, route): RequestSpan {
      if (scheme === "tcp") {
        const span = tracer.startSpan(`${method} ${addressee.service}`, { kind: SpanKind.SERVER }, ROOT_CONTEXT);
        span.setAttributes({ "network.transport": "tcp", "server.address": addressee.site.hostname });
        return {
          answered() {},
          end: (record) => finish(span, toEntry(record, lane), record.unanswered ? record.outcome : undefined),
        };
      }
      const parent = propagator.extract(ROOT_CONTEXT, headers, { get: (from, name) => from.get(name), keys: () => [] });
      // It belongs to the trace that an invalid `traceparent` failed to name (W3C Trace Context, 3.3).
      if (!trace.getSpanContext(parent)) headers.delete("tracestate");
      const span = tracer.startSpan(route ? `${method} ${route}` : method, { kind: SpanKind.SERVER }, parent);
      propagator.inject(trace.setSpan(parent, span), headers, { set: (to, name, value) => to.set(name, value) });
      const isRpc = isGrpc(headers);
      const answered = (status: number): void =>
        void span.setAttributes({ "http.response.status_code": status, "http.status_code": status });
      const end = (record: TrafficRecord): void => {
        const entry = toEntry(record, lane);
        const { path, query } = entry;
        if (isRpc) {
          span.setAttributes({
            "rpc.system.name": "grpc",
            "rpc.method": path.slice(1),
            "rpc.response.status_code": record.grpcStatus === null ? undefined : grpcStatusName(record.grpcStatus),
          });
        }
        span.setAttributes({
          "http.request.method": method,
          "http.route": route,
          "url.scheme": scheme,
          "url.path": path,
          "url.query": query || undefined,
          // The Node original's names, which its users' dashboards query.
          "http.method": method,
          "http.target": path,
        });
        finish(span, entry, errorType(record));
      };
      return { answered, end };
    },
    // The exporter has reported a failure already.
    flush: () => provider.forceFlush().catch(() => {}),
  };
}

function finish(span: Span, { outcome, version, lane, faults }: Entry, failure: string | undefined): void {
  span.setAttributes({
    "error.type": failure,
    "chaos.outcome": outcome,
    "chaos.version": version,
    "chaos.lane": lane ?? undefined,
  });
  for (const { rule, fault, detail, skipped } of faults) {
    if (!skipped) span.addEvent(fault, { "chaos.rule": rule, "chaos.detail": detail });
  }
  if (failure) span.setStatus({ code: SpanStatusCode.ERROR });
  span.end();
}

/** The gRPC statuses that OpenTelemetry counts against a server are just those that mean a 5xx. */
function errorType(record: TrafficRecord): string | undefined {
  const { status, grpcStatus, spoiled, outcome } = record;
  if (status !== null && statusMeant(record)! >= 500) return grpcStatus ? grpcStatusName(grpcStatus) : String(status);
  return status === null || spoiled ? outcome : undefined;
}
