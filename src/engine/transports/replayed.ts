import type { Reply } from "../../net/http/message.ts";
import type { Caller, UpstreamRequest } from "../../net/upstream/transport.ts";
import type { Player } from "../../rules/recording/player.ts";
import { BODY_LIMIT, type WholeRequest } from "../../rules/recording/recorded.ts";
import { asUpstreamReply, makerOf, type Sender, type Subject, withWholeBody } from "./in_place.ts";

/** How long an answer whose end was never recorded stays open, for its client to leave as the recorded one did. */
const LEAVING_MS = 5000;

/** A request that a recording cannot answer. */
export interface Miss {
  readonly call: UpstreamRequest;
  /** Absent if it could not be read whole. */
  readonly request?: WholeRequest;
  why(): string;
}

/** Answers from a recording. */
export function replayed(
  player: Player,
  subject: Subject,
  onMiss: (miss: Miss, caller: Caller) => Reply | Promise<Reply>,
): Sender {
  const { method, url, addressee, origin } = subject.request;
  return {
    async send(asked, caller) {
      if (asked.upgrade !== undefined && asked.websocket) {
        return await onMiss({ call: asked, why: () => "a WebSocket is not recorded" }, caller);
      }
      const [call, body] = await withWholeBody(asked, BODY_LIMIT);
      if (typeof body === "string") return await onMiss({ call, why: () => body }, caller);
      const request = { method, url, headers: call.headers, body };
      const played = player.play(request, { addressee, round: origin?.during, ...makerOf(origin) }, () => left(caller));
      if (typeof played === "function") return await onMiss({ call, request, why: played }, caller);
      caller.onEnd(() => (subject.spoiled || subject.sent?.source !== "upstream") && played.takeBack());
      return asUpstreamReply(played.reply, "recording", subject, caller);
    },
  };
}

function left(caller: Caller): Promise<void> {
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, LEAVING_MS);
    caller.onEnd(() => resolve(clearTimeout(timer)));
  });
}
