// What became of a request, or is becoming of it, in words.
import type { Entry, OpenEntry, Transfer } from "../../src/base/api.ts";
import { grpcStatusName } from "../../src/base/shared/grpc_status.ts";
import { bytes, counted } from "../parts/format.ts";
import { isFaulted, kindOf, lacksGrpcStatus } from "./kind.ts";
import { sourceOf } from "./source.ts";

/** By `x-chaos-error`. */
const OWN_ERRORS: Record<string, string> = {
  "unknown-lane": "The proxy refused it: it named a lane that does not exist.",
  "script-error": "A rule's script threw an error, so the proxy answered in its place.",
  "upstream-unreachable": "A real error: the upstream could not be reached.",
  "upstream-timeout": "A real error: the upstream did not answer within the timeout.",
  "no-stub": "No stub answers it, and there is no target to send it to.",
  "not-recorded": "The recording has no answer to it. The response's body names the nearest entry.",
  overloaded: "The proxy refused it: it has run out of file descriptors.",
};

function exchangeStory(entry: Entry): string {
  const { method, outcome, spoiled, reachedUpstream, responseBytes, tcp } = entry;
  const upstream = method === "PUSH" ? "" : ` The upstream ${reachedUpstream ? "did get" : "never saw"} the message.`;
  if (outcome === "upstream-error") return `A real error: ${tcp!.error ?? "the connection ended first"}.${upstream}`;
  if (outcome === "dropped") return `Injected: a rule broke the connection.${upstream}`;
  if (outcome === "client-left") {
    return (spoiled ? "Injected: the client gave up while a rule held it." : "The client left first.") + upstream;
  }
  const how = isFaulted(entry) ? "Rules interfered" : "Passed through untouched";
  return `${method === "PUSH" ? "The server sent this unasked. " : ""}${how}${
    responseBytes ? "" : ", and no answer came"
  }.`;
}

export function story(entry: Entry): string {
  if (entry.tcp) return exchangeStory(entry);
  const upstream = entry.reachedUpstream ? "The upstream did get the request." : "The upstream never saw the request.";
  const { websocket, grpcStatus, spoiled } = entry;
  switch (entry.outcome) {
    case "injected":
      return `Injected: a rule made this answer. ${upstream}`;
    case "dropped":
      if (websocket) return "Injected: a rule cut, closed or silenced this WebSocket after its handshake.";
      return `Injected: a rule broke the connection. ${upstream}`;
    case "client-left":
      if (spoiled) return `Injected: the client gave up on a request that a rule held or spoiled. ${upstream}`;
      return `The client left before the answer was complete. ${upstream}`;
    case "upstream-error": {
      const code = entry.responseHeaders["x-chaos-error"];
      if (websocket?.closedBy === "upstream") return `A real error: ${closing(websocket)}.`;
      if (code === undefined) return "A real error: the upstream failed to answer in full.";
      return `${OWN_ERRORS[String(code)] ?? `The proxy refused it, as ${code}.`} ${upstream}`;
    }
    case "forwarded": {
      if (spoiled && websocket) {
        return "Injected: a rule has stopped the messages of this WebSocket, which is still open.";
      }
      if (spoiled) return "Injected: the upstream answered, and a rule spoiled that answer.";
      const source = sourceOf(entry);
      if (source) {
        return `A ${source} answered in the upstream's place${isFaulted(entry) ? ", and rules interfered" : ""}.`;
      }
      if (grpcStatus) return `A real error: the upstream ended the call with ${grpcStatusName(grpcStatus)}.`;
      if (lacksGrpcStatus(entry)) return "A real error: the call ended with no gRPC status.";
      if (kindOf(entry) === "real") return "A real error: this status came from the upstream.";
      if (entry.status === 101 && !websocket) {
        return "The handshake passed. A shared journal is not told what followed.";
      }
      const how = isFaulted(entry) ? "The upstream answered, and rules interfered" : "Passed through untouched";
      if (websocket?.closedBy) return `${how}, and ${closing(websocket)}.`;
      return websocket?.open ? `${how} so far. The socket is open.` : `${how}.`;
    }
  }
}

function closing({ closedBy, closeCode }: NonNullable<Entry["websocket"]>): string {
  if (closeCode === 1006) return `the ${closedBy} ended the connection with no close frame`;
  return `the ${closedBy} closed the socket${
    closeCode === undefined || closeCode === 1005 ? "" : ` with ${closeCode}`
  }`;
}

export const STATES: Record<OpenEntry["state"], string> = {
  paused: "Paused",
  held: "Held",
  upstream: "Waiting",
  streaming: "Streaming",
  silenced: "Silenced",
};

export function openStory(entry: OpenEntry): string {
  const { state, status, heldBy } = entry;
  if (state === "paused" && entry.tcp) return "Paused for you. What follows it on this connection waits too.";
  if (state === "held") return `Held by the ${heldBy!.fault} of a rule.`;
  if (state === "silenced") return "A rule has silenced this WebSocket. It is open, but not even a ping gets through.";
  if (state === "upstream") return "Waiting for the upstream to answer.";
  if (state === "streaming") return status === 101 ? "The socket is open." : "The response is under way.";
  return status === null
    ? "Paused for you. The upstream has not seen the request."
    : `Paused for you. An answer with HTTP status ${status} is ready, and the client has not seen it.`;
}

export function carried({ bytes: size, events, messages }: Transfer): string {
  const items = events !== undefined
    ? counted(events, "event")
    : messages !== undefined && counted(messages, "message");
  return items ? `${items}, ${bytes(size)}` : bytes(size);
}
