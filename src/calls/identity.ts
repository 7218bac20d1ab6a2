// When two requests are the same: for draws, counts and holds by their address, and for the verdict by their user too.
import { hash } from "../base/hash.ts";
import type { HeaderList } from "../http/header_list.ts";

interface Addressed {
  readonly method: string;
  readonly url: string;
}

/** Two users who make the same call are told apart by these. */
const USER_HEADERS = ["authorization", "cookie", "x-api-key", "api-key"];

/** Shared stores keep counts under this. */
export function addressOf({ method, url }: Addressed): string {
  return `${method} ${url}`;
}

/** Seeded draws derive from this, so it must give the same numbers in every release. */
export function hashAddress({ method, url }: Addressed, seed: number): number {
  return hash(url, hash(method, seed));
}

/** Equal for the attempts of one call, but for their bodies. `client` is a fault's own way of telling users apart. */
export function callKey(request: Addressed, headers: HeaderList, client: number): string {
  let call = hashAddress(request, client);
  for (const name of USER_HEADERS) call = hash(headers.get(name) ?? "", call);
  return call.toString(36);
}
