import process from "node:process";
import { hookAva } from "./ava.ts";
import { hookBunTest } from "./bun.ts";
import { hookCoverageTools } from "./coverage.ts";
import { hookDenoTest } from "./deno.ts";
import { hookJest } from "./jest.ts";
import { hookMocha } from "./mocha.ts";
import { hookNodeTest } from "./node.ts";
import { hookPlaywright } from "./playwright.ts";
import { hookVitest } from "./vitest.ts";

/** Each lies in wait for its runner, and costs a program that has none next to nothing. */
export function hookRunners(): void {
  if (process.versions.bun) hookBunTest();
  else if (process.versions.deno) hookDenoTest();
  else hookNodeTest();
  hookMocha();
  hookVitest();
  hookJest();
  hookAva();
  hookPlaywright();
  hookCoverageTools();
}
