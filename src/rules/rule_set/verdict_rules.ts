import type { Finding } from "../../base/api.ts";
import type { CallRules } from "../calls/call.ts";
import { FieldNames } from "../calls/field_names.ts";
import {
  DEFAULT_GATHER_MS,
  type Expectations,
  isOperationName,
  type VerdictOptions,
} from "../config/verdict_schema.ts";
import { pathOf } from "../../net/http/request_target.ts";
import { parsePattern } from "../matching/pattern.ts";
import { RouteIndex } from "../matching/route_index.ts";
import { wildcard } from "../schema/wildcard.ts";

interface Addressed {
  method: string;
  url: string;
}

/** A config's `verdict` key, compiled. */
export interface VerdictRules extends CallRules {
  readonly gatherMs: number;
  readonly expect: Expectations;
  ignores(kind: Finding["kind"], call: Addressed & { operation: string | null }): boolean;
}

export function compileVerdict(options: VerdictOptions): VerdictRules {
  const waivers = (options.ignore ?? []).map(({ kind, route, operation }) => ({
    kind,
    isOnRoute: route === undefined ? undefined : anyOf([route]),
    isOperation: operation === undefined ? undefined : wildcard(operation),
  }));
  const reads = options.reads ?? [];
  const readingOperations = reads.filter(isOperationName).map(wildcard);
  return {
    idempotencyKeys: new FieldNames(options.idempotencyKeys),
    ignoreFields: new FieldNames(options.ignoreFields),
    reads: anyOf(reads.filter((key) => !isOperationName(key))),
    isRead: (operation) => readingOperations.some((matches) => matches(operation)),
    gatherMs: options.gatherMs ?? DEFAULT_GATHER_MS,
    expect: options.expect ?? {},
    ignores: (found, call) =>
      waivers.some(({ kind = found, isOnRoute, isOperation }) =>
        kind === found && isOnRoute?.(call) !== false && isOperation?.(call.operation ?? undefined) !== false
      ),
  };
}

export const USUAL_VERDICT: VerdictRules = compileVerdict({});

function anyOf(routes: readonly string[]): (request: Addressed) => boolean {
  const router = new RouteIndex<true>();
  for (const key of routes) router.add(parsePattern(key), true);
  return ({ method, url }) => {
    try {
      return router.all(method, pathOf(url)).length > 0;
    } catch {
      // The path was too costly to match.
      return false;
    }
  };
}
