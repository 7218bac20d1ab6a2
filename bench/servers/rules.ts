import { HELLO_PATH } from "./payloads.ts";

/** The two originals spell a latency and a path parameter differently. */
export const DIALECTS = {
  node: { latency: (ms: number): object => ({ latency: ms }), id: ":id" },
  go: { latency: (ms: number): object => ({ latency: { ms } }), id: "{id}" },
};

export type Dialect = typeof DIALECTS.node;

export type Rules = (dialect: Dialect) => { global?: object[]; routes?: Record<string, object[]> };

export const NEVER = 1_000_000_000;

export const noRules: Rules = () => ({});

/** Routes that share a prefix with the measured request, but do not match it. */
export function manyRoutes(count: number): Rules {
  return ({ latency, id }) => ({
    routes: Object.fromEntries(Array.from({ length: count }, (_, n) => [`GET /api/r${n}/${id}`, [latency(100)]])),
  });
}

/**
 * Each request goes through three rules, which are set never to refuse it, so that errors still mean errors.
 * There is no `rateLimit`, because the Node original answers 500 with one.
 */
export const realisticRules: Rules = (dialect) => ({
  global: [
    { cors: { origin: "*" } },
    { failRandomly: { rate: 0, status: 503 } },
  ],
  routes: { ...manyRoutes(19)(dialect).routes, [`GET ${HELLO_PATH}`]: [{ failNth: { n: NEVER, status: 500 } }] },
});
