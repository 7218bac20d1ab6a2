import { discard } from "../http/body.ts";
import { HeaderList } from "../http/header_list.ts";
import { endToEnd } from "../http/hop_by_hop.ts";
import type { Reply } from "../http/message.ts";
import type { Target } from "../http/target.ts";
import type { Redirect } from "../listeners/link.ts";
import type { Caller, Transport, UpstreamRequest } from "./transport.ts";

export interface Answer {
  readonly status: number;
  /** Names and values. */
  readonly headers: readonly string[];
  readonly body: Uint8Array;
}

/** What a mock inside the client's process gave for one call. It is the upstream of every attempt, whatever a rule says. */
export class MockAnswer implements Redirect, Transport {
  readonly authority: string;
  /** Where the client believes that the call goes. */
  readonly site: Target;
  readonly content: Answer;

  constructor(site: Target, content: Answer) {
    this.authority = site.host;
    this.site = site;
    this.content = content;
  }

  async send(request: UpstreamRequest, caller: Caller): Promise<Reply> {
    caller.reachedUpstream = true;
    await discard(request.body);
    const { status, body } = this.content;
    const headers = new HeaderList(endToEnd(new HeaderList([...this.content.headers])));
    const hasBody = request.method !== "HEAD" && status !== 204 && status !== 304;
    // A mock's own length is often that of some other body.
    if (hasBody) headers.set("Content-Length", String(body.length));
    return { status, headers, body: hasBody ? body : null, source: "upstream" };
  }

  close(): void {}
}
