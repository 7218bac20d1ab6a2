// Turns a page's stack into lines of the project's files, through its scripts' source maps.
import { Buffer } from "node:buffer";
import { SourceMap, type SourceMapPayload } from "node:module";
import type { Frame } from "../../protocol.ts";
import { hostIn, isLoopback } from "../named_hosts.ts";
import { type DevTools, type Params, within } from "./devtools.ts";
import { fileServedAs, fileWithSource, type Script } from "./sources.ts";

interface CallFrame {
  scriptId: string;
  url: string;
  functionName: string;
  lineNumber: number;
  columnNumber: number;
}

export interface Stack {
  callFrames: CallFrame[];
  description?: string;
  parent?: Stack;
}

type Mapper = (line: number, column: number) => Omit<Frame, "function"> | undefined;

const MAP_WAIT_MS = 5000;

/** A line this long is a minified bundle's, and tells no call from another. */
const MAX_COLUMN = 500;

const LIBRARY = /\bnode_modules[/_]|\/@vite\/|\/@react-refresh/;

/** By the script's text and address, so that one serves all of a process's pages. */
const mappers = new Map<string, Promise<Mapper | undefined>>();

export class Scripts {
  /** By session, and then by id. */
  readonly #scripts = new Map<string, Map<string, Script>>();

  constructor(devtools: DevTools) {
    devtools.on("Debugger.scriptParsed", (script: Params, sessionId) => {
      if (!script.url || LIBRARY.test(script.url)) return;
      if (!this.#scripts.has(sessionId)) this.#scripts.set(sessionId, new Map());
      this.#scripts.get(sessionId)!.set(script.scriptId, script);
    });
    devtools.on("Target.detachedFromTarget", ({ sessionId }) => this.#scripts.delete(sessionId));
  }

  /** Past the project's own code it follows only `await`s. What set off a render or a timer differs from run to run. */
  async framesOf(stack: Stack | undefined, sessionId: string): Promise<Frame[]> {
    const scripts = this.#scripts.get(sessionId);
    const frames: Frame[] = [];
    for (; stack && (frames.length === 0 || stack.description === "await"); stack = stack.parent) {
      for (const { scriptId, functionName, lineNumber, columnNumber } of stack.callFrames) {
        const script = scripts?.get(scriptId);
        const place = script && (await mapperOf(script))?.(lineNumber, columnNumber);
        if (place) frames.push({ ...place, function: functionName || undefined });
      }
    }
    return frames;
  }
}

/** Whether only code that a test has evaluated in the page led here. */
export function isEvaluated(stack: Stack | undefined): boolean {
  if (!stack?.callFrames.length) return stack?.parent !== undefined && isEvaluated(stack.parent);
  return stack.callFrames.every(({ url }) => url === "") && (!stack.parent || isEvaluated(stack.parent));
}

function mapperOf(script: Script): Promise<Mapper | undefined> {
  const key = `${script.hash} ${script.url.replace(/[?#].*/, "")} ${script.startLine}`;
  if (!mappers.has(key)) mappers.set(key, within(MAP_WAIT_MS, script.sourceMapURL ? mapped(script) : plain(script)));
  return mappers.get(key)!;
}

function plain(script: Script): Promise<Mapper> {
  const file = fileServedAs(script);
  return Promise.resolve((line, column) => file && column < MAX_COLUMN ? { file, line: line + 1 } : undefined);
}

async function mapped(script: Script): Promise<Mapper> {
  const url = new URL(script.sourceMapURL!, script.url);
  const payload: SourceMapPayload & { sections?: { map: SourceMapPayload }[] } = JSON.parse(await read(url));
  const texts = new Map<string, string | undefined>();
  for (const { sources, sourcesContent } of payload.sections?.map(({ map }) => map) ?? [payload]) {
    sources.forEach((source, i) => texts.set(source ?? "", sourcesContent?.[i] ?? undefined));
  }
  const [map, files] = [new SourceMap(payload), new Map<string, string | undefined>()];
  const fileOf = (source: string) => {
    const base = url.protocol === "data:" ? script.url : url.href;
    const path = URL.canParse(source, base) ? new URL(source, base).pathname : source;
    if (!files.has(source)) {
      files.set(source, LIBRARY.test(source) ? undefined : fileWithSource(path, texts.get(source)));
    }
    return files.get(source);
  };
  return (line, column) => {
    const entry = map.findEntry(line - script.startLine, column);
    const file = "originalSource" in entry && entry.originalSource && fileOf(entry.originalSource);
    return file ? { file, line: entry.originalLine + 1 } : undefined;
  };
}

/** No request goes to a host beyond this machine that the page has not made itself. */
function read(url: URL): Promise<string> {
  if (url.protocol === "data:") {
    const [, type, data] = /^([^,]*),(.*)$/s.exec(url.href)!;
    return Promise.resolve(
      type.endsWith(";base64") ? Buffer.from(data, "base64").toString() : decodeURIComponent(data),
    );
  }
  if (!isLoopback(hostIn(url))) return Promise.reject(new Error("it is on another machine"));
  const client: typeof import("node:http") = url.protocol === "https:" ? require("node:https") : require("node:http");
  const options = { agent: false, chaosDirect: true, rejectUnauthorized: false };
  return new Promise((resolve, reject) => {
    client.get(url, options, (response) => resolve(require("node:stream/consumers").text(response))).on(
      "error",
      reject,
    );
  });
}
