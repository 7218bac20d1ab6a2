// Sits on the pipe between Playwright and Chromium. The DevTools protocol changes less than Playwright's internals do, and
// what is said here leaves no step in a test's trace.
import type { ChildProcess } from "node:child_process";
import { EventEmitter } from "node:events";
import { PassThrough, type Readable, Writable } from "node:stream";
import { guarded } from "../guard.ts";

// deno-lint-ignore no-explicit-any
export type Params = any;

export interface Message {
  id?: number;
  method?: string;
  params?: Params;
  result?: Params;
  sessionId?: string;
}

/** May change a command of Playwright's. It is sent once all of its editors are done. */
type Editor = (message: Message) => Promise<unknown> | void;

/** Playwright counts up from 1. */
const FIRST_ID = 1_000_000_000;

export class DevTools {
  readonly #toBrowser: Writable;
  readonly #events = new EventEmitter();
  readonly #editors = new Map<string, Editor[]>();
  readonly #replies = new Map<number, (result: Params) => void>();
  /** The sessions in which Playwright uses the debugger too, as for coverage. */
  readonly #debugged = new Set<string | undefined>();
  #lastId = FIRST_ID;

  constructor(browser: ChildProcess) {
    const stdio = browser.stdio as unknown as [unknown, unknown, unknown, Writable, Readable];
    const [toBrowser, fromBrowser, toRunner] = [this.#toBrowser = stdio[3], stdio[4], new PassThrough()];
    toBrowser.on("error", () => {});
    const heard = splitter((text) => guarded(() => this.#hear(JSON.parse(text))) || toRunner.write(`${text}\0`));
    fromBrowser.setEncoding("utf8").on("data", heard).on("error", () => {}).on("close", () => {
      toRunner.end();
      for (const reply of this.#replies.values()) reply(undefined);
    });
    const told = splitter((text) => this.#pass(text));
    stdio[3] = new Writable({ decodeStrings: false, write: (chunk, _, done) => (told(String(chunk)), done()) });
    stdio[4] = toRunner;
  }

  /** Gives nothing if the command fails. */
  send(method: string, params: Params = {}, sessionId?: string): Promise<Params> {
    if (!this.#toBrowser.writable) return Promise.resolve(undefined);
    const id = ++this.#lastId;
    this.#toBrowser.write(`${JSON.stringify({ id, method, params, sessionId })}\0`);
    return new Promise((resolve) => this.onReply({ id }, resolve));
  }

  onReply({ id }: Message, listener: (result: Params) => void): void {
    this.#replies.set(id!, (result) => (this.#replies.delete(id!), listener(result)));
  }

  /** Hears an event before Playwright does. The browser's own have no session. */
  on(event: string, listener: (params: Params, sessionId: string) => unknown): void {
    this.#events.on(event, (params, sessionId) => settled(() => listener(params, sessionId)));
  }

  edit(command: string, editor: Editor): void {
    this.#editors.set(command, [...this.#editors.get(command) ?? [], editor]);
  }

  isDebugging(sessionId: string): boolean {
    return this.#debugged.has(sessionId);
  }

  /** Gives whether it is for the probe alone. */
  #hear({ id, method, params, result, sessionId }: Message): boolean {
    if (method === undefined) return this.#replies.get(id!)?.(result), id! > FIRST_ID;
    this.#events.emit(method, params, sessionId);
    return method.startsWith("Debugger.") ? !this.#debugged.has(sessionId) : method.startsWith("Fetch.") && !sessionId;
  }

  #pass(text: string): void {
    const message: Message = JSON.parse(text);
    if (message.method === "Debugger.enable") this.#debugged.add(message.sessionId);
    const editors = this.#editors.get(message.method!);
    if (!editors) return void this.#toBrowser.write(`${text}\0`);
    Promise.all(editors.map((editor) => settled(() => editor(message))))
      .then(() => this.#toBrowser.write(`${JSON.stringify(message)}\0`));
  }
}

/** As `guarded`, for a piece that may wait. */
export async function settled(piece: () => unknown): Promise<void> {
  try {
    await piece();
  } catch (error) {
    guarded(() => {
      throw error;
    });
  }
}

/** Gives nothing if it takes longer. */
export function within<Value>(ms: number, coming: Promise<Value>): Promise<Value | undefined> {
  return new Promise((resolve) => {
    const timer = setTimeout(() => resolve(undefined), ms);
    coming.then(resolve, () => resolve(undefined)).then(() => clearTimeout(timer));
  });
}

function splitter(onMessage: (text: string) => unknown): (chunk: string) => void {
  let start = "";
  return (chunk) => {
    const parts = chunk.split("\0");
    parts[0] = start + parts[0];
    start = parts.pop()!;
    parts.forEach(onMessage);
  };
}
