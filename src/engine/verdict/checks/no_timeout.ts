import { waitedTooLong } from "../attempt.ts";
import type { Check } from "./check.ts";

export const noTimeout: Check = {
  kind: "no-timeout",
  fix: "Give the request a timeout that covers the wait for the response's head and for each part of its body.",
  find: ({ attempts, expect }) =>
    attempts.filter(({ waitedMs }) => waitedTooLong(waitedMs, expect))
      .map((attempt) => ({ attempts: [attempt], what: waitedWords(attempt.waitedMs, expect.timeoutMs!) })),
};

export function waitedWords(waitedMs: number, timeoutMs: number): string {
  return `was held by a fault, and the client waited ${
    Math.round(waitedMs)
  } ms for it, though timeoutMs is ${timeoutMs}`;
}
