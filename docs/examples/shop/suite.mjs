// The shop's tests. They pass with either client; --fixed chooses the one without bugs.
import assert from "node:assert/strict";
import process from "node:process";

const { createShop } = await import(process.argv.includes("--fixed") ? "./fixed_shop.mjs" : "./shop.mjs");
const shop = createShop(process.env.CHAOS_URL);

const tests = {
  "lists the customers": async () => assert.equal((await shop.customers()).length, 3),
  "finds a customer": async () => assert.equal((await shop.customer(2)).address.city, "Osaka"),
  "checks out": async () => assert.ok(await shop.checkout("teapot")),
};

for (const [name, test] of Object.entries(tests)) {
  await test().then(() => console.log(`ok: ${name}`), (error) => {
    console.log(`FAILED: ${name}: ${error.message}`);
    process.exitCode = 1;
  });
}
