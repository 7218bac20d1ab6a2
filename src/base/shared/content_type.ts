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

export function bodyKindOf(contentType: string | undefined): BodyKind {
  const type = mediaType(contentType);
  return KINDS.find(([pattern]) => pattern.test(type))?.[1] ?? "binary";
}

export function charsetOf(contentType = ""): string {
  return /;\s*charset\s*=\s*"?([^\s";]+)/i.exec(contentType)?.[1].toLowerCase() ?? "utf-8";
}

/** gRPC-Web is not gRPC in this sense: it needs neither HTTP/2 nor trailers. */
export function isGrpcType(contentType = ""): boolean {
  return /^application\/grpc\s*($|[+;])/i.test(contentType);
}

/** Whether a body of this type may never end. */
export function isLiveType(contentType: string | undefined): boolean {
  const kind = bodyKindOf(contentType);
  return kind === "sse" || kind === "ndjson" || isGrpcType(contentType) ||
    mediaType(contentType) === "multipart/x-mixed-replace";
}
