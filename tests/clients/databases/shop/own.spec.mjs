import assert from "node:assert/strict";
import { after, beforeEach, test } from "node:test";
import { notify, pool, redis, save, visit } from "./shop.mjs";

beforeEach(() => Promise.all([redis.flushdb(), pool.query("select 1")]));
after(() => (pool.end(), redis.disconnect()));

test("notifies", async () => assert.equal(await notify(), 200));
test("saves", () => save());
test("counts", async () => assert.equal(await visit(), 1));
