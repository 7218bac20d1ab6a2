import { createParser, type EventSourceMessage } from "eventsource-parser";
import type { Entry, JournalPage, OpenPage, VersionEvent } from "../../src/base/api.ts";
import { api, dropSocket, retrySocket } from "./api.ts";

export type ProxyEvent =
  | { name: "version"; data: VersionEvent }
  | { name: "journal"; data: JournalPage }
  | { name: "revised"; data: { entries: Entry[] } }
  | { name: "open"; data: OpenPage }
  | { name: "clear"; data: { upTo: number } }
  | { name: "end" };

/** Three missed heartbeats: the connection died without saying so. */
const SILENCE_MS = 15_000;

/** Read as any other call, since `EventSource` cannot send a token, and takes one of the browser's connections. */
export async function* readEvents(
  lane: string,
  after: string | undefined,
  stop: AbortSignal,
): AsyncGenerator<ProxyEvent> {
  const over = new AbortController();
  const giveUp = (): void => {
    over.abort();
    dropSocket();
  };
  const watch = () => setTimeout(giveUp, SILENCE_MS);
  let timer = watch();
  retrySocket();
  try {
    const response = await api.events(lane, after, AbortSignal.any([stop, over.signal]));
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
