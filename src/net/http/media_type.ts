import { isGrpc } from "./grpc.ts";
import type { HeaderList } from "./header_list.ts";

export type BodyKind = "json" | "form" | "text" | "sse" | "ndjson" | "multipart" | "binary" | "untyped";

const KINDS: [RegExp, BodyKind][] = [
  [/^$/, "untyped"],
  // Its messages are framed, even where they are JSON.
  [/^application\/grpc/, "binary"],
  [/^text\/event-stream$/, "sse"],
  [/\/(x-)?(ndjson|jsonl|jsonlines|json-lines|stream\+json)$/, "ndjson"],
  [/[/+]json$|\/x-amz-json-/, "json"],
  [/^application\/x-www-form-urlencoded$/, "form"],
  [/^multipart\//, "multipart"],
  [/^text\/|[/+](xml|yaml)$|\/(x-)?(javascript|ecmascript|yaml|graphql|sql|toml)$/, "text"],
];

/** `Content-Type` without its parameters, in lower case; empty if there is none. */
export function mediaType(contentType: string | undefined): string {
  return (contentType ?? "").split(";", 1)[0].trim().toLowerCase();
}

export function bodyKind(headers: HeaderList): BodyKind {
  const type = mediaType(headers.get("content-type"));
  return KINDS.find(([pattern]) => pattern.test(type))?.[1] ?? "binary";
}

/** Whether the body may never end, so that waiting for all of it would hang the client. */
export function isLive(headers: HeaderList): boolean {
  const kind = bodyKind(headers);
  return kind === "sse" || kind === "ndjson" || isGrpc(headers) ||
    mediaType(headers.get("content-type")) === "multipart/x-mixed-replace";
}

/** In gRPC's frames or bare. Its fields have numbers, and only the schema has their names. */
export function isProtobuf(headers: HeaderList): boolean {
  return /^application\/grpc|[/+.-]proto(buf)?$/.test(mediaType(headers.get("content-type")));
}

export function boundary(headers: HeaderList): string | undefined {
  return /;\s*boundary\s*=\s*"?([^";]+)/i.exec(headers.get("content-type") ?? "")?.[1].trim();
}

export function charset(headers: HeaderList): string {
  return /;\s*charset\s*=\s*"?([^\s";]+)/i.exec(headers.get("content-type") ?? "")?.[1].toLowerCase() ?? "utf-8";
}
