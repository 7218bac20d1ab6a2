import * as z from "zod";
import { reason } from "../../../base/reason.ts";
import type { Privilege } from "../fault.ts";
import type { ScriptContext } from "./script_context.ts";
import { asFunctionFactory } from "./script_source.ts";

// deno-lint-ignore no-explicit-any -- a script declares for itself what it expects to be given
export type ScriptFunction = (value: any, ctx: ScriptContext) => unknown;

/** Source text from a config, or a function from the library API. */
export type Script = string | ScriptFunction;

const AsyncFunction = (async () => {}).constructor as FunctionConstructor;

/** `parameter` is the name by which a bare function body knows its first argument. */
export function script(parameter: string): z.ZodType<Script> {
  const error = `expected a script, such as "(${parameter}, ctx) => ${parameter}"`;
  return z.custom<Script>((value) => typeof value === "function" || typeof value === "string" && value.trim(), error)
    .superRefine((value, ctx) => {
      try {
        if (typeof value === "string") parse(value, parameter);
      } catch (thrown) {
        ctx.addIssue(`the script does not parse: ${reason(thrown)}`);
      }
    }).meta({ "x-kind": "script" });
}

export function isScript(value: unknown): value is Script {
  return typeof value === "string" || typeof value === "function";
}

export function scriptPrivileges(options: Record<string, unknown>): Privilege[] {
  return Object.entries(options).filter(([, value]) => isScript(value))
    .map(([key, value]) => ({ kind: "script", value: String(value), path: [key] }));
}

/** Evaluates a script. Only a config that has passed the guard gets this far. */
export function evaluate(source: Script, parameter: string): ScriptFunction {
  const made = typeof source === "string" ? parse(source, parameter)() : source;
  if (typeof made !== "function") throw new Error("the script is an expression that does not give a function");
  return made as ScriptFunction;
}

/** Compiles without running anything; calling the result evaluates. */
function parse(source: string, parameter: string): () => unknown {
  const factory = asFunctionFactory(source);
  if (factory) return new Function(factory) as () => unknown;
  const body = new AsyncFunction(parameter, "ctx", source);
  return () => body;
}
