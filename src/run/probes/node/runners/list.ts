import process from "node:process";
import { hookMocha } from "./mocha.ts";
import { hookNodeTest } from "./node_test.ts";

/** Each lies in wait for its runner, and costs a program that has none next to nothing. */
export function hookRunners(): void {
  if (!process.versions.bun && !process.versions.deno) hookNodeTest();
  hookMocha();
}
