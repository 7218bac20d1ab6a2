import { useEffect, useState } from "preact/hooks";
import type { RuleSummary } from "../../src/base/api.ts";
import { api, ApiError, type Issue } from "./api.ts";
import { connection } from "./connection.ts";
import { lane } from "./place.ts";

/** What the proxy makes of a config. */
export interface Check {
  text: string;
  issues: Issue[];
  warnings: string[];
  rules: RuleSummary[];
}

const TYPING_MS = 200;

let latest: { text: string; lane: string; result: Promise<Check> } | undefined;

/** Several views ask about the same text, and share one answer. */
export function check(text: string): Promise<Check> {
  if (latest?.text === text && latest.lane === lane.value) return latest.result;
  const result = api.validate(lane.value, text).then(
    ({ warnings, rules }) => ({ text, issues: [], warnings, rules }),
    (error) => {
      if (error instanceof ApiError && error.status === 400) {
        const issues = error.issues.length > 0 ? error.issues : [{ path: "", message: error.message }];
        return { text, issues, warnings: [], rules: [] };
      }
      latest = undefined;
      throw error;
    },
  );
  latest = { text, lane: lane.value, result };
  return result;
}

/** The last answer, which lags behind `text` while the user types; its own `text` says what it is about. */
export function useCheck(text: string | undefined): Check | undefined {
  const [result, setResult] = useState<Check>();
  useEffect(() => {
    if (text === undefined) return setResult(undefined);
    let isWanted = true;
    const ask = (): unknown => check(text).then((answer) => isWanted && setResult(answer), () => {});
    const timer = setTimeout(ask, result ? TYPING_MS : 0);
    return () => {
      isWanted = false;
      clearTimeout(timer);
    };
  }, [text, lane.value, connection.value]);
  return text === undefined ? undefined : result;
}
