import { fileURLToPath } from "node:url";
import { runInThisContext } from "node:vm";
import { emit, plan } from "../channel.ts";
import { type Body, declare, endAbandoned, runBody } from "./declaration.ts";
import { OpenTest } from "./open_test.ts";
import { idOfFile, isWanted } from "./selection.ts";

interface Definition {
  name?: string;
  fn?: Body;
}

type Rewrite = (args: unknown[]) => unknown[] | undefined;

/** Deno gives a test the first line on the stack that is not in one of its own `ext:` files. */
const REDIRECT = `(own, rewrite) => function (...args) {
  const rewritten = rewrite(args);
  return rewritten ? own.apply(this, rewritten) : Promise.resolve(true);
}`;

const NO_LIMITS = { timeout: undefined, retry: undefined, repeats: undefined };

/** Each test file has an isolate of its own, which loads the probe again. */
export function hookDenoTest(): void {
  const own = Deno.test as unknown as Body & Record<string, Body> & { each?: (rows: unknown[]) => Body };
  if (own.name === "noopTest" || !Deno.mainModule.startsWith("file:")) return;
  const file = fileURLToPath(Deno.mainModule);
  const redirect: (own: Body, rewrite: Rewrite) => Body = runInThisContext(REDIRECT, { filename: "ext:chaos-edge" });
  emit({ type: "runner", name: "deno test" });
  addEventListener("unload", () => emit({ type: "runner-end" }));
  own.afterEach?.(endAbandoned);

  const define = (args: unknown[], parent?: string, rows?: unknown[]) => {
    const options: Definition | undefined = args.find((arg): arg is Definition => typeof arg === "object");
    const body = args.find((arg): arg is Body => typeof arg === "function") ?? options?.fn;
    const name = args.find((arg) => typeof arg === "string") ?? options?.name ?? body?.name;
    // Deno says what is wrong with it.
    if (!body || !name) return args;
    const declaration = { parentId: parent ?? idOfFile(file), title: name, body, rows: rows?.length };
    const fn = declare(declaration, (id, call, given) => {
      if (!isWanted(id)) return;
      const context = given.at(-1) as { step: Body };
      context.step = redirect(context.step, (step) => define(step, id));
      return runBody(new OpenTest(id, file, parent), () => call(...given));
    });
    const settings = { ...options, ...plan!.liftLimits && NO_LIMITS };
    return fn && (rows ? [name, settings, fn] : [{ ...settings, name, fn }]);
  };
  const follow = (declarer: typeof own) => {
    const each = (rows: unknown[]) => redirect(declarer.each!(rows), (args) => define(args, undefined, rows));
    return Object.assign(redirect(declarer, (args) => define(args)), declarer, declarer.each && { each });
  };
  Object.assign(Deno, { test: Object.assign(follow(own), { only: follow(own.only as typeof own) }) });
}
