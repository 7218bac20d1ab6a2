import process from "node:process";
import Redis from "ioredis";
import pg from "pg";

const ignore = () => {};

export const pool = new pg.Pool({ connectionString: process.env.DATABASE_URL });
pool.on("error", ignore).on("connect", (client) => client.on("error", ignore));

export const cache = new Redis(process.env.REDIS_URL, { commandTimeout: 500 }).on("error", ignore);

export async function order(item) {
  const client = await pool.connect();
  await insert(client, item);
  client.release();
  await cache.del("orders").catch((error) => console.warn(`The cache is stale: ${error.message}`));
}

async function insert(client, item) {
  await client.query("BEGIN");
  await client.query("INSERT INTO chaos_orders VALUES ($1)", [item]);
  await client.query("COMMIT");
}
