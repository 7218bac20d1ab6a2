// Deno repeats a request that fails on a used connection, so calls that would share a pool have to share one here too.
import { onEmit } from "../channel.ts";

/** By test, and then by proxy. `deno test` blames a test for a client that it leaves open, or closes for another. */
const pools = new Map<string | undefined, Map<string, Deno.HttpClient>>();

onEmit((event) => {
  if (event.type !== "test-end") return;
  for (const client of pools.get(event.test)?.values() ?? []) client.close();
  pools.delete(event.test);
});

/** A response outlives its client. */
export function withDenoClient(
  proxy: string,
  test: string | undefined,
  send: (client: Deno.HttpClient) => Promise<Response>,
): Promise<Response> {
  const pool = pools.get(test) ?? new Map<string, Deno.HttpClient>();
  const client = pool.get(proxy) ?? Deno.createHttpClient({ proxy: { url: proxy } });
  const isHook = test === undefined && Deno.test.name !== "noopTest";
  if (isHook) return send(client).finally(() => client.close());
  pools.set(test, pool.set(proxy, client));
  return send(client);
}
