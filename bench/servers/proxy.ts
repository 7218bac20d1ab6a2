import { stringify } from "yaml";
import type { Pin } from "./child.ts";
import type { Contender } from "./contenders.ts";
import { DIALECTS, noRules, type Rules } from "./rules.ts";
import { scratchFile } from "./scratch.ts";
import { Server } from "./server.ts";

/** A contender, running in front of an upstream. */
export interface Proxy extends AsyncDisposable {
  contender: Contender;
  server: Server;
  /** Posts the rules as JSON, and gives the milliseconds to the end of the answer. */
  reload(rules: Rules): Promise<number>;
}

export interface ProxyOptions {
  rules?: Rules;
  pin?: Pin;
}

export async function startProxy(
  contender: Contender,
  upstream: Server,
  { rules = noRules, pin }: ProxyOptions = {},
): Promise<Proxy> {
  const { command, dialect = DIALECTS.node } = contender;
  const target = upstream.url;
  const configOf = (port: number, rules: Rules): object => ({ target, port, ...rules(dialect) });
  const launch = (port: number): string[] =>
    command!({ port, target, config: scratchFile("chaos.yaml", stringify(configOf(port, rules))) });
  const server = command ? await Server.start(launch, pin) : upstream;
  return {
    contender,
    server,
    async reload(rules): Promise<number> {
      const body = JSON.stringify(configOf(server.port, rules));
      const [headers, signal] = [{ "content-type": "application/json" }, AbortSignal.timeout(30_000)];
      const start = performance.now();
      const response = await fetch(`${server.url}/reload`, { method: "POST", headers, body, signal });
      const answer = await response.text();
      if (!response.ok) throw new Error(`a reload got ${response.status} ${answer}`);
      return performance.now() - start;
    },
    async [Symbol.asyncDispose](): Promise<void> {
      if (server !== upstream) await server[Symbol.asyncDispose]();
    },
  };
}
