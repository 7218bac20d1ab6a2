import { createRequire } from "node:module";
import process from "node:process";
import { emit, plan } from "../channel.ts";
import { type Body, declare, endAbandoned, runBody } from "./declaration.ts";
import { OpenTest } from "./open_test.ts";
import { idOfFile, isSelecting, isWanted, NO_LIMIT_MS } from "./selection.ts";
import { describeError } from "./test_error.ts";

declare const Bun: { main: string };

type Declare = (args: unknown[], rows: unknown[] | undefined, isFailing: boolean) => unknown[] | undefined;

const MODIFIERS = /^(only|skip|todo|failing|fails|concurrent|serial|sequential|shuffle)$/;
const CONDITIONS = /^(if|\w+If)$/;

let suiteId: string | undefined;

export function hookBunTest(): void {
  const api: Record<string, Body> = createRequire(process.execPath)("bun:test");
  try {
    api.afterAll(() => emit({ type: "runner-end" }));
  } catch {
    // This is not `bun test`.
    return;
  }
  emit({ type: "runner", name: "bun test" });
  api.afterEach(endAbandoned);
  for (const name of ["test", "it"]) api[name] = wrap(api[name], declareTest);
  api.describe = wrap(api.describe, declareSuite);
  if (!plan!.liftLimits) return;
  for (const name of ["beforeAll", "beforeEach", "afterEach", "afterAll"]) {
    const hook = api[name];
    api[name] = (body) => hook(body, NO_LIMIT_MS);
  }
}

function wrap(own: Body, rewrite: Declare, rows?: unknown[], isFailing = false): Body {
  return new Proxy(own, {
    apply(_own, _self, args) {
      "use strict";
      const rewritten = args.some((arg) => typeof arg === "function") ? rewrite(args, rows, isFailing) : args;
      // In strict mode a tail call leaves no frame, so Bun sees the test's own line.
      return rewritten && own(...rewritten);
    },
    get(_own, key) {
      const [member, name] = [Reflect.get(own, key), String(key)];
      if (name === "describe" || name === "suite") return wrap(member, declareSuite);
      if (MODIFIERS.test(name)) return wrap(member, rewrite, rows, isFailing || name.startsWith("fail"));
      if (CONDITIONS.test(name)) return (is: unknown) => wrap(member.call(own, is), rewrite, rows, isFailing);
      if (name === "each" || name === "for") {
        return (table: unknown[], ...rest: unknown[]) => {
          const declareRows = member.call(own, table, ...rest);
          return "raw" in table ? leaveAlone(declareRows) : wrap(declareRows, rewrite, table, isFailing);
        };
      }
      if (name === "extend") return (...args: unknown[]) => leaveAlone(member.apply(own, args));
      return typeof member === "function" ? member.bind(own) : member;
    },
  });
}

/** Bun reads such a test's own source for its fixtures, or its rows from a template. */
function leaveAlone(own: Body): Body {
  emit({ type: "note", message: "bun test's tests that have fixtures, or a template for a table, are not seen." });
  return isSelecting ? Reflect.get(own, "skip") : own;
}

function describeArguments(args: unknown[], rows: unknown[] | undefined) {
  const at = args.findLastIndex((arg) => typeof arg === "function");
  const title = typeof args[0] === "function" ? args[0].name : String(args[0]);
  return { at, title, body: args[at] as Body, parentId: suiteId ?? idOfFile(Bun.main), rows: rows?.length };
}

const declareSuite: Declare = (args, rows) => {
  const declaration = describeArguments(args, rows);
  const body = declare(declaration, (id, call, given) => {
    const outer = suiteId;
    suiteId = id;
    let result: unknown;
    try {
      result = call(...given);
      return result instanceof Promise ? result.finally(() => suiteId = outer) : result;
    } finally {
      if (!(result instanceof Promise)) suiteId = outer;
    }
  });
  return body && args.with(declaration.at, body);
};

const declareTest: Declare = (args, rows, isFailing) => {
  const [declaration, file] = [describeArguments(args, rows), Bun.main];
  const body = declare(declaration, (id, call, given, row) => {
    const done = given[rows ? [rows[row]].flat().length : 0];
    if (!isWanted(id)) return typeof done === "function" ? done() : undefined;
    const test = new OpenTest(id, file);
    if (isFailing) test.end("skipped");
    if (typeof done !== "function") return runBody(test, () => call(...given));
    const callback = (error?: unknown) => {
      test.end(error ? "failed" : "passed", describeError(error));
      return done(error);
    };
    return runBody(test, () => call(...given.with(-1, callback)), true);
  });
  if (!body || !plan!.liftLimits) return body && args.with(declaration.at, body);
  const options = args.slice(1).find((arg) => typeof arg === "object");
  return [args[0], body, { ...options, timeout: NO_LIMIT_MS, retry: 0, repeats: 0 }];
};
