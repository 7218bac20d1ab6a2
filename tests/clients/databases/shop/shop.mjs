import process from "node:process";
import Redis from "ioredis";
import pg from "pg";

export const pool = new pg.Pool({ connectionString: process.env.DATABASE_URL });
export const redis = new Redis(process.env.REDIS_URL).on("error", () => {});

/** Nothing listens for its client's errors. */
export async function save() {
  const client = await pool.connect();
  try {
    await client.query("select 1");
  } finally {
    client.release();
  }
}

/** ioredis sends it again. */
export async function visit() {
  return await redis.incr("visits");
}

export async function notify() {
  return (await fetch(process.env.HOOK_URL)).status;
}
