import { createParser, type EventSourceMessage } from "eventsource-parser";
import type { JournalPage, VersionEvent } from "../../src/api.ts";
import { call } from "./api.ts";

export type ProxyEvent =
  | { name: "version"; data: VersionEvent }
  | { name: "journal"; data: JournalPage }
  | { name: "end" };

/** Three missed heartbeats: the connection died without saying so. */
const SILENCE_MS = 15_000;

/** Read with `fetch`, since `EventSource` cannot send a token. */
export async function* readEvents(
  lane: string,
  after: string | undefined,
  stop: AbortSignal,
): AsyncGenerator<ProxyEvent> {
  const over = new AbortController();
  const watch = () => setTimeout(() => over.abort(), SILENCE_MS);
  let timer = watch();
  try {
    const response = await call("events", { query: { lane, after }, signal: AbortSignal.any([stop, over.signal]) });
    const reader = response.body!.pipeThrough(new TextDecoderStream()).getReader();
    const messages: EventSourceMessage[] = [];
    const parser = createParser({ onEvent: (message) => messages.push(message) });
    for (let read = await reader.read(); !read.done; read = await reader.read()) {
      clearTimeout(timer);
      timer = watch();
      parser.feed(read.value);
      for (const { event, data } of messages.splice(0)) yield { name: event, data: JSON.parse(data) } as ProxyEvent;
    }
  } finally {
    clearTimeout(timer);
    over.abort();
  }
}
