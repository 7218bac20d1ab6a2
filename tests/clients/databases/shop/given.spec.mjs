import assert from "node:assert/strict";
import process from "node:process";
import { after, before, test } from "node:test";
import pg from "pg";
import { read } from "./read.mjs";

const client = new pg.Client(process.env.DATABASE_URL);
before(() => client.connect());
after(() => client.end());

test("reads", async () => assert.equal(await read(client), 2));
