// Keeps the page in step with the proxy: one event stream, and polling for what the stream does not tell.
import { batch, effect, signal, untracked } from "@preact/signals";
import { api, messageOf, statusOf } from "./api.ts";
import { readEvents } from "./events.ts";
import { addTraffic, CAPACITY, clearTraffic, forgetIds, received, resetTraffic, reviseTraffic } from "./journal.ts";
import { selectedOpen, setOpen } from "./open.ts";
import { lane, tab } from "./place.ts";
import { catalog, health, history, lanes, presets, type Remote, running, stats, verdict } from "./proxy.ts";

export type Connection = "connecting" | "live" | "reconnecting" | "locked" | "refused" | "gone";

export const connection = signal<Connection>("connecting");
/** The proxy's own words, while the connection is `refused` or the lane is `gone`. */
export const refusalMessage = signal("");

const RETRY_MS = 700;
const POLL_MS = 1000;
/** A verdict has the proxy judge every call that is still under way, so one for the badge alone is asked for less often. */
const VERDICT_EVERY = 5;
const STATES: Record<number, Connection> = { 400: "refused", 401: "locked", 403: "refused", 404: "gone" };

let following: AbortController | undefined;
let lacksJournal = false;

/** Starts afresh from the proxy's journal. */
export function connect(): void {
  if (following) forgetIds();
  following?.abort();
  setOpen();
  selectedOpen.value = undefined;
  following = new AbortController();
  void follow(lane.peek(), following.signal);
}

export function keepInStep(): void {
  effect(() => {
    lane.value;
    untracked(() =>
      batch(() => {
        for (const part of [running, stats, verdict, history]) part.forget();
        resetTraffic([]);
        connection.value = "connecting";
        connect();
      })
    );
  });
  effect(() => {
    if (connection.value !== "live") return;
    // The schemas of all faults are a quarter of the page's weight, and only the rules need them.
    void refresh(...shownParts(), ...tab.value === "rules" ? [catalog, presets] : []);
  });
  void poll();
}

async function follow(id: string, stop: AbortSignal): Promise<void> {
  let cursor: string | undefined;
  while (!stop.aborted) {
    try {
      await Promise.all([health, lanes, running].map((part) => part.refresh()));
      cursor ??= await loadJournal(id, stop);
      void refresh(history, verdict);
      for await (const event of readEvents(id, cursor, stop)) {
        if (stop.aborted) return;
        if (event.name === "journal") {
          cursor = event.data.cursor;
          addTraffic(event.data);
        } else if (event.name === "open") setOpen(event.data);
        else if (event.name === "revised") reviseTraffic(event.data.entries);
        else if (event.name === "clear") {
          clearTraffic(event.data.upTo);
          void refresh(stats, verdict);
        } else if (event.name === "version") {
          await running.refresh();
          if (stop.aborted) return;
          connection.value = "live";
          void refresh(stats, history);
        }
      }
      if (stop.aborted) return;
      setOpen();
      connection.value = "reconnecting";
    } catch (error) {
      if (stop.aborted) return;
      setOpen();
      const status = statusOf(error);
      // The cursor is from before a restart.
      if (status === 400 && cursor !== undefined) {
        cursor = selectedOpen.value = undefined;
        forgetIds();
        continue;
      }
      refusalMessage.value = messageOf(error);
      connection.value = STATES[status] ?? "reconnecting";
      if (status === 404) running.forget();
      if (status === 401) return;
    }
    await sleep(RETRY_MS);
  }
}

async function loadJournal(id: string, signal: AbortSignal): Promise<string | undefined> {
  try {
    const page = await api.journal(id, { last: CAPACITY }, signal);
    if (!signal.aborted) resetTraffic(page.entries);
    lacksJournal = false;
    return page.cursor;
  } catch (error) {
    // With the store down there is no journal to read, but the rest of the page still works.
    if (statusOf(error) !== 503) throw error;
    lacksJournal = true;
  }
}

async function poll(): Promise<void> {
  let judged = 0;
  for (let round = 1;; round++) {
    await sleep(POLL_MS);
    if (document.hidden || connection.value !== "live" && connection.value !== "gone") continue;
    const parts = new Set([health, lanes, ...connection.value === "live" ? shownParts() : []]);
    if (round % VERDICT_EVERY === 0 && judged !== received.value) {
      judged = received.value;
      parts.add(verdict);
    }
    await refresh(...parts);
    if (lacksJournal && health.value?.store !== "down") {
      lacksJournal = false;
      connect();
    }
  }
}

function shownParts(): Remote<unknown>[] {
  return tab.value === "verdict" ? [verdict] : tab.value === "rules" ? [stats] : [];
}

/** A failure needs no report of its own: the stream and `health` say what is wrong. */
export async function refresh(...parts: Remote<unknown>[]): Promise<void> {
  await Promise.allSettled(parts.map((part) => part.refresh()));
}

function sleep(ms: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, ms));
}
