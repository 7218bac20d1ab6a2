/// <reference lib="deno.unstable" />
import { mkdirSync } from "node:fs";
import { dirname, resolve } from "node:path";
import process from "node:process";
import { reason } from "../../http/failures.ts";
import { StoreDown } from "../store.ts";
import { Database, retryingLocks } from "./database.ts";
import { KvStore } from "./kv_store.ts";

/** A file answers in well under a millisecond; a server's answer must still come within half of its lease. */
const LEASE_MS = { file: 100, server: 500 };

const HAS_NATIVE_KV = "Deno" in globalThis && "openKv" in Deno;

/** Opens a Deno KV file, a KV Connect server, or, with no location, the database that Deno Deploy has attached. */
export async function openKvStore(location: string | undefined, warn: (message: string) => void): Promise<KvStore> {
  const isFile = location !== undefined && !isUrl(location);
  try {
    if (isFile) mkdirSync(dirname(resolve(location)), { recursive: true });
    const kv = await retryingLocks(() =>
      location === undefined ? openAttached(warn) : open(isFile ? resolve(location) : location)
    );
    return new KvStore(new Database(kv, warn), isFile ? LEASE_MS.file : LEASE_MS.server);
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
  const implementation = isUrl(location) ? "remote" : "sqlite";
  return await openKv(location, {
    implementation,
    encodeV8: notBytes,
    decodeV8: notBytes,
    maxRetries: 0,
  }) as unknown as Deno.Kv;
}

async function openAttached(warn: (message: string) => void): Promise<Deno.Kv> {
  if (!HAS_NATIVE_KV) throw new Error("this runtime has no Deno.openKv");
  // Without this, Deno falls back to a database of this instance's own, and nothing would be shared.
  process.env.DENO_KV_REQUIRES_DISTRIBUTED_DATABASE = "error";
  const kv = await Deno.openKv();
  if (!isUrl(process.env.DENO_KV_DEFAULT_PATH ?? "")) {
    warn(
      "WARNING: cannot tell whether a Deno KV database is assigned to this app. If none is, instances share nothing.",
    );
  }
  return kv;
}
