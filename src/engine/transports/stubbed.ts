import { buffer, discard } from "../../net/http/body.ts";
import { isPreflight } from "../../net/http/cors.ts";
import { ProxyError } from "../../net/http/failures.ts";
import { isGrpc } from "../../net/http/grpc.ts";
import { BodyWatcher, CONTENT_LIMIT } from "../../rules/calls/body_watcher.ts";
import { type Content, NO_CONTENT } from "../../rules/calls/content.ts";
import { nameOf, operationsOf } from "../../rules/calls/operation.ts";
import type { ConditionContext } from "../../rules/conditions/condition.ts";
import type { Stubs } from "../../rules/stubs/stubs.ts";
import { asUpstreamReply, type Sender, type Subject } from "./in_place.ts";

export interface StubSettings {
  readonly stubs: Stubs;
  /** Whether they are the target's, and the request is for a service or another host. */
  readonly isForOthers: boolean;
  /** The lane's clock, and its counts and draws under a name. */
  stateFor(name: string): Pick<ConditionContext, "now" | "count" | "random">;
}

/** Answers from stubs, and hands what fits none to `next`. */
export function stubbed({ stubs, isForOthers, stateFor }: StubSettings, subject: Subject, next: Sender): Sender {
  const { request } = subject;
  // A stub for every method of a route is not meant for the browser's question.
  if (isPreflight(request)) return next;
  return {
    async send(call, caller) {
      const message = { headers: request.headers, body: call.body };
      let reading: Promise<Content | undefined> | undefined;
      const read = async (): Promise<Content> => {
        const [bytes, watcher] = [await buffer(message, CONTENT_LIMIT), new BodyWatcher(request.headers)];
        if (typeof bytes !== "string") watcher.add(bytes);
        watcher.end();
        const content = typeof bytes === "string" ? bytes : watcher.content;
        if (typeof content !== "string") return content;
        throw new ProxyError("no-stub", `a stub for this route has to look into the request, and ${content}`);
      };
      const content = (): Promise<Content | undefined> =>
        reading ??= message.body ? read() : Promise.resolve(NO_CONTENT);
      const operations = async (): Promise<string[]> => {
        const inHead = operationsOf(request, NO_CONTENT);
        const all = inHead.length > 0 ? inHead : operationsOf(request, (await content())!);
        return all.length > 0 ? [nameOf(all)!, ...all.map(({ name }) => name)] : [];
      };
      const contextFor = (name: string): ConditionContext => ({ request, content, operations, ...stateFor(name) });
      const reply = await stubs.answer(request.method, request.url, contextFor, isForOthers);
      if (!reply) return await next.send({ ...call, body: message.body }, caller);
      // The verdict tells a retry by its body. A gRPC stream's may be waiting for this answer.
      if (isGrpc(request.headers)) caller.discardBody();
      else await discard(message.body);
      return asUpstreamReply(reply, "stub", subject, caller);
    },
  };
}
