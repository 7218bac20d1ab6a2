import { asBuffer } from "../../base/as_buffer.ts";
import { CONTENT_LIMIT } from "../calls/body_watcher.ts";
import { mayBeId, partsOf, shapeOf } from "./fresh.ts";
import { type Question, questionOf } from "./question.ts";
import type { Recorded } from "./recorded.ts";

/** What redaction leaves in a request. */
const REDACTION = /redacted|\*{8}/;

/** A recorded request, as a client may ask it. */
export interface Entry extends Omit<Question, "reads"> {
  readonly recorded: Recorded;
  /** Its place in the file, from 1. */
  readonly number: number;
  readonly host: string;
  readonly hostname: string;
}

/** Recorded requests, indexed. It keeps nothing of a replay, so any number of `Player`s can share it. */
export class Recording {
  /** All the lists are in recorded order. */
  readonly entries: Entry[] = [];
  readonly byText: Map<string, Entry[]> = new Map();
  readonly byShape: Map<string, Entry[]> = new Map();
  readonly byTest: Map<string, Entry[]> = new Map();
  readonly fixtures: Entry[] = [];
  readonly hosts: Set<string> = new Set();
  readonly services: Set<string> = new Set();
  hasRedactions = false;
  /** Who first wrote each word that may be an id, in the entries that have been searched. */
  readonly #authors = new Map<string, "client" | "server">();
  #searched = 0;

  add(recorded: Recorded, number = (this.entries.at(-1)?.number ?? 0) + 1): void {
    const { request, basePath = "", service, test, isFixture } = recorded;
    const { host, hostname } = new URL(recorded.origin);
    this.hosts.add(host);
    if (service !== undefined) this.services.add(service);
    for (const url of new Set([request.url, request.url.slice(basePath.length)])) {
      const { route, text, callIds } = questionOf({ ...request, url }, host);
      const entry = { route, text, callIds, recorded, number, host, hostname };
      this.entries.push(entry);
      listIn(this.byText, entry.text).push(entry);
      listIn(this.byShape, shapeOf(entry.text)).push(entry);
      if (test !== undefined) listIn(this.byTest, test).push(entry);
      if (isFixture) this.fixtures.push(entry);
      this.hasRedactions ||= REDACTION.test(entry.text);
    }
  }

  /** An id that the server made is the same in every replay. Nothing, for a word that is nowhere in the recording. */
  authorOf(word: string): "client" | "server" | undefined {
    for (; this.#searched < this.entries.length; this.#searched++) {
      const { text, recorded: { response: { headers, body } } } = this.entries[this.#searched];
      this.#note(text, "client");
      this.#note(`${headers.join("\n")}\n${asBuffer(body).toString("latin1", 0, CONTENT_LIMIT)}`, "server");
    }
    return this.#authors.get(word);
  }

  #note(text: string, author: "client" | "server"): void {
    for (const [i, word] of partsOf(text).entries()) {
      if (i % 2 === 1 && mayBeId(word) && !this.#authors.has(word)) this.#authors.set(word, author);
    }
  }
}

function listIn(lists: Map<string, Entry[]>, key: string): Entry[] {
  if (!lists.has(key)) lists.set(key, []);
  return lists.get(key)!;
}
