/// <reference lib="deno.unstable" />
import { mkdirSync } from "node:fs";
import { dirname, resolve } from "node:path";
import process from "node:process";
import { reason } from "../../../base/reason.ts";
import { StoreDown } from "../store.ts";
import { Database, retryingLocks } from "./database.ts";
import { fileCheck } from "./file_check.ts";
import { KvStore } from "./kv_store.ts";
import { ServerClient } from "./server_client.ts";

/** A file answers in well under a millisecond; a server's answer must still come within half of its lease. */
const LEASE_MS = { file: 100, server: 500 };

/** Before 2.9.2, Deno opens a database of the instance's own without a word. */
const UNASSIGNED = "no Deno KV database seems to be assigned to this app. If none is, instances share nothing";

const HAS_NATIVE_KV = "Deno" in globalThis && "openKv" in Deno;

/** Opens a Deno KV file, a KV Connect server, or, with no location, the database that Deno Deploy has attached. */
export async function openKvStore(location: string | undefined, warn: (message: string) => void): Promise<KvStore> {
  const file = location === undefined || isUrl(location) ? undefined : resolve(location);
  const named = file ?? location;
  const warning = named === undefined && !isUrl(process.env.DENO_KV_DEFAULT_PATH ?? "") ? UNASSIGNED : undefined;
  try {
    if (file) mkdirSync(dirname(file), { recursive: true });
    const kv = await retryingLocks(() => named === undefined ? openAttached() : open(named));
    if (warning) warn(`WARNING: ${warning}.`);
    const db = new Database(kv, warn, file ? fileCheck(file) : undefined);
    return new KvStore(db, warn, { leaseMs: file ? LEASE_MS.file : LEASE_MS.server, warning });
  } catch (error) {
    throw new StoreDown(`cannot open the store${location ? ` ${location}` : ""}: ${reason(error)}`);
  }
}

function isUrl(location: string): boolean {
  return /^https?:\/\//i.test(location);
}

async function open(location: string): Promise<Deno.Kv> {
  if (HAS_NATIVE_KV) return await Deno.openKv(location);
  const { openKv } = await import("@deno/kv");
  // Every value is stored as bytes, so the runtimes need not agree on a serialisation.
  const notBytes = (): never => {
    throw new Error("the store holds a value that chaos-edge did not write");
  };
  const client = new ServerClient();
  const kv = await openKv(location, {
    implementation: isUrl(location) ? "remote" : "sqlite",
    encodeV8: notBytes,
    decodeV8: notBytes,
    fetcher: client.fetch,
    // Each retry waits a second, so no more would fit in a call's time limit.
    maxRetries: 1,
  }).catch((error) => {
    client.close();
    throw error;
  }) as unknown as Deno.Kv;
  const closeKv = kv.close.bind(kv);
  kv.close = () => {
    closeKv();
    client.close();
  };
  return kv;
}

async function openAttached(): Promise<Deno.Kv> {
  if (!HAS_NATIVE_KV) throw new Error("this runtime has no Deno.openKv");
  // Without this, Deno falls back to a database of this instance's own, and nothing would be shared.
  process.env.DENO_KV_REQUIRES_DISTRIBUTED_DATABASE = "error";
  return await Deno.openKv();
}
