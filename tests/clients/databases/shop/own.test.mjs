import assert from "node:assert/strict";
import { after, beforeEach, test } from "node:test";
import { pool, redis, save, visit } from "./shop.mjs";

beforeEach(() => Promise.all([redis.flushdb(), pool.query("select 1")]));
after(() => (pool.end(), redis.disconnect()));

test("saves", () => save());
test("counts", async () => assert.equal(await visit(), 1));
