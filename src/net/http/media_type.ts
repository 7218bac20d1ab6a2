import type { HeaderList } from "./header_list.ts";
import { type BodyKind, bodyKindOf, charsetOf, isLiveType, mediaType } from "../../base/shared/content_type.ts";

export function bodyKind(headers: HeaderList): BodyKind {
  return bodyKindOf(headers.get("content-type"));
}

/** Whether the body may never end, so that waiting for all of it would hang the client. */
export function isLive(headers: HeaderList): boolean {
  return isLiveType(headers.get("content-type"));
}

/** In gRPC's frames or bare. Its fields have numbers, and only the schema has their names. */
export function isProtobuf(headers: HeaderList): boolean {
  return /^application\/grpc|[/+.-]proto(buf)?$/.test(mediaType(headers.get("content-type")));
}

export function boundary(headers: HeaderList): string | undefined {
  return /;\s*boundary\s*=\s*"?([^";]+)/i.exec(headers.get("content-type") ?? "")?.[1].trim();
}

export function charset(headers: HeaderList): string {
  return charsetOf(headers.get("content-type"));
}
