// The request that an exchange sends on, as its rules and its `upstream` options leave it.
import { ProxyError } from "../../net/http/failures.ts";
import { isGrpc } from "../../net/http/grpc.ts";
import { HeaderList } from "../../net/http/header_list.ts";
import { endToEnd } from "../../net/http/hop_by_hop.ts";
import { HTTP2 } from "../../net/http/message.ts";
import { hasDotSegment } from "../../net/http/request_target.ts";
import { frontOrigin } from "../../net/listeners/link.ts";
import type { UpstreamRequest } from "../../net/upstream/transport.ts";
import { type Front, rewriteRequestUrls } from "../../net/upstream/rewrite_urls.ts";
import type { Exchange } from "./exchange.ts";

export function upstreamRequestOf(exchange: Exchange): UpstreamRequest {
  const { target, upstream, request: { method, scheme, authority, url, body, websocket, ip } } = exchange;
  if (target.basePath !== "" && hasDotSegment(url)) {
    throw new ProxyError("bad-target", `a dot segment could lead out of the target's base path ${target.basePath}`);
  }
  const { line, link } = exchange;
  const verbatim = line && link.protocol!;
  let headers = verbatim && verbatim !== HTTP2
    ? asWritten(exchange.request.headers)
    : endToEnd(exchange.request.headers);
  const hostAt = headers.findIndex(isHostName);
  if (hostAt === -1) headers.unshift(...verbatim ? [] : ["Host", target.host]);
  else if (!upstream?.preserveHost && !exchange.request.headers.wasSet("host")) setHost(headers, hostAt, target.host);
  if (upstream?.forwardedHeaders || upstream?.rewriteUrls) {
    const list = new HeaderList(headers);
    if (upstream.rewriteUrls) rewriteRequestUrls(list, frontOf(exchange), target);
    if (upstream.forwardedHeaders) {
      list.set("X-Forwarded-For", [list.get("x-forwarded-for"), ip].filter(Boolean).join(", "));
      if (!list.has("x-forwarded-host")) list.append("X-Forwarded-Host", authority);
      if (!list.has("x-forwarded-proto")) list.append("X-Forwarded-Proto", scheme);
    }
    headers = [...list.raw];
  }
  const insecure = upstream?.insecure ?? false;
  const { upgrade, client } = link;
  const wantsTrailers = /\btrailers\b/i.test(exchange.request.headers.get("te") ?? "");
  const path = verbatim ? link.target : url === "*" ? url : target.basePath + url;
  const http2 = http2For(exchange);
  return {
    target,
    method,
    url: path,
    headers,
    verbatim,
    body,
    upgrade,
    websocket,
    wantsTrailers,
    http2,
    insecure,
    files: upstream?.files,
    proxy: exchange.proxy,
    addresses: exchange.parts.addresses,
    client,
  };
}

export function frontOf({ link, basePath }: Exchange): Front {
  return { origin: frontOrigin(link), basePath };
}

/** A fault that has replaced a chunked body has given it a length. */
function asWritten({ raw }: HeaderList): string[] {
  const headers = new HeaderList(raw);
  if (headers.has("content-length")) headers.delete("transfer-encoding");
  return [...headers.raw];
}

function http2For({ link, target, upstream, request, line }: Exchange): UpstreamRequest["http2"] {
  if (line) return link.protocol === HTTP2 ? "required" : undefined;
  // HTTP/2 has no upgrades.
  if (link.upgrade !== undefined) return undefined;
  if (upstream?.http2) return "required";
  const spokeIt = link.protocol === HTTP2;
  if (request.method === "POST" && isGrpc(request.headers)) return spokeIt ? "required" : "preferred";
  return spokeIt && target.secure ? "preferred" : undefined;
}

function isHostName(text: string, index: number): boolean {
  return index % 2 === 0 && text.length === 4 && text.toLowerCase() === "host";
}

/** A second `Host` line is removed, or it could choose the site on an upstream that reads the last. */
function setHost(headers: string[], first: number, host: string): void {
  headers[first + 1] = host;
  for (let i = headers.length - 2; i > first; i -= 2) if (isHostName(headers[i], i)) headers.splice(i, 2);
}
