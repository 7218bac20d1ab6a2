import type { Origin } from "../../base/origin.ts";
import type { HeaderList } from "../../net/http/header_list.ts";
import type { Addressee, Body, ProxiedRequest } from "../../net/http/message.ts";
import { parseFields, queryOf } from "../../net/http/request_target.ts";
import { authorityOf, type Link } from "../../net/listeners/link.ts";

/** What is worked out from a request is worked out once, and only if somebody asks. */
export class IncomingRequest implements ProxiedRequest {
  readonly method: string;
  readonly scheme: string;
  readonly authority: string;
  readonly addressee: Addressee;
  readonly url: string;
  readonly headers: HeaderList;
  body: Body;
  readonly ip: string;
  readonly websocket: boolean;
  readonly origin: Origin | undefined;
  #query?: Map<string, string[]>;

  constructor(
    link: Link,
    addressee: Addressee,
    url: string,
    headers: HeaderList,
    body: Body,
    origin: Origin | undefined,
  ) {
    this.method = link.method;
    this.scheme = !addressee.isIntercepted ? link.scheme : addressee.site.secure ? "https" : "http";
    this.addressee = addressee;
    this.authority = authorityOf(link) ?? "";
    this.url = url;
    this.headers = headers;
    this.body = body;
    this.ip = link.ip;
    this.origin = origin;
    this.websocket = link.websocket;
  }

  get query(): ReadonlyMap<string, readonly string[]> {
    return this.#query ??= parseFields(queryOf(this.url));
  }
}
