import process from "node:process";
import { hookCoverageTools } from "./coverage.ts";
import { hookJest } from "./jest.ts";
import { hookMocha } from "./mocha.ts";
import { hookNodeTest } from "./node_test.ts";
import { hookPlaywright } from "./playwright.ts";
import { hookVitest } from "./vitest.ts";

/** Each lies in wait for its runner, and costs a program that has none next to nothing. */
export function hookRunners(): void {
  if (!process.versions.bun && !process.versions.deno) hookNodeTest();
  hookMocha();
  hookVitest();
  hookJest();
  hookPlaywright();
  hookCoverageTools();
}
