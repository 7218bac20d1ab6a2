import { dirname } from "node:path";
import process from "node:process";
import type { Frame } from "../../protocol.ts";
import { fileOf, framesOf } from "../frames.ts";

export type CallSite = NodeJS.CallSite;

/** A stack that V8 has walked and not yet described, which is by far the cheaper half. */
export interface Capture {
  stack?: unknown;
}

const DEPTH = 64;
const LIBRARY = /[\\/](node_modules|deno[\\/]npm)[\\/]/;
const PROBE_FOLDER = dirname(__filename);
const NYC_CONFIG = process.versions.deno ? undefined : process.env.NYC_CONFIG;

// A test may replace these, and jsdom does.
const RealError = Error;
const { captureStackTrace } = Error;

export function captureStack(below: (...args: never[]) => unknown = captureStack): Capture {
  const capture = {};
  const limit = RealError.stackTraceLimit;
  Reflect.set(RealError, "stackTraceLimit", DEPTH);
  captureStackTrace(capture, below);
  Reflect.set(RealError, "stackTraceLimit", limit);
  return capture;
}

/** Can be asked once. Bun describes a stack as it captures it, so there the capture has to be made in here. */
export function callSitesOf(capture?: Capture): CallSite[] {
  const prepare = RealError.prepareStackTrace;
  Reflect.set(RealError, "prepareStackTrace", (_: unknown, sites: CallSite[]) => sites);
  const { stack } = capture ?? captureStack();
  Reflect.set(RealError, "prepareStackTrace", prepare);
  return Array.isArray(stack) ? stack : [];
}

export function fileAt(site: CallSite): string | undefined {
  const file = fileOf(site.getFileName() ?? "");
  return file?.startsWith(PROBE_FOLDER) ? undefined : file;
}

/** Whether nyc has rewritten it, so that its lines on a stack are not the source's. */
export function isRewritten(file: string): boolean {
  const { __coverage__: measured = {} } = globalThis as { __coverage__?: object };
  return file in measured && ['"instrument":true', '"hookRequire":true'].every((on) => NYC_CONFIG?.includes(on));
}

/** Only a first guess, to save work: chaos-edge decides what is the project's. */
export function isLibrary(file: string): boolean {
  return LIBRARY.test(file);
}

/** Every runner and loader applies its source maps in `prepareStackTrace`, and so does Node itself. */
export function frameAt(site: CallSite, file: string): Frame {
  const plain = { file, line: site.getLineNumber() ?? 0, function: site.getFunctionName() || undefined };
  if (isLibrary(file)) return plain;
  try {
    const [mapped] = framesOf({ stack: RealError.prepareStackTrace?.(new RealError(), [site]) });
    return { ...plain, file: mapped?.file ?? file, line: mapped?.line ?? plain.line };
  } catch {
    return plain;
  }
}
