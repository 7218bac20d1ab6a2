// Prints what node-postgres's pool and ioredis make of each step. The rules reset a connection at a word in a message.
import { once } from "node:events";
import process from "node:process";
import Redis from "ioredis";
import pg from "pg";

const pool = new pg.Pool({ connectionString: process.env.DATABASE_URL, max: 1 });
const query = async (sql) => (await pool.query({ text: sql, rowMode: "array" })).rows[0][0];
const [cache, subscriber] = [0, 1].map(() =>
  new Redis(process.env.REDIS_URL, { maxRetriesPerRequest: 0 }).on("error", () => {})
);
await subscriber.subscribe("news");

const outcomes = [];
for (
  const step of [
    () => query("select 1"),
    () => query("select 'RESET'"),
    async () => (await query("select repeat('x', 3000000)")).length,
    () => cache.incr("js LOSE"),
    async () => (await cache.keys("js*")).length,
    async () => (await Promise.all([once(subscriber, "message"), cache.publish("news", "hello")]))[0][1],
  ]
) outcomes.push(await step().catch(() => "failed"));
console.log(JSON.stringify(outcomes));
await Promise.all([pool.end(), cache.quit(), subscriber.quit()]);
