import assert from "node:assert/strict";
import { send } from "../support/clients.ts";
import { atVersion, button, field, see } from "./browser.ts";

export const stubFlows = {
  async "an answer becomes a stub, which a form edits, and its rows are marked"({ serve, open }) {
    const proxy = await serve("target: demo\n");
    const page = await open(proxy.dashboard);
    const get = (path) => send(proxy.port, path);
    await get("/users/1");
    await page.getByRole("row", { name: /users\/1/ }).click();
    await button(page, "Stub this answer").click();
    assert.equal(await field(page, "Route").inputValue(), "GET /users/:id");
    assert.match(await field(page, "Body").inputValue(), /"name":"User 1"/);
    await field(page, "Body").fill('{"id":"{{params.di}}"}');
    await see(page, "{{params.di}} is not in this route");
    await field(page, "Body").fill('{"id":"{{params.id}}"}');
    await button(page, "Answers: add a row").click();
    await field(field(page, "Answers 2"), "Status").fill("404");
    await button(page, "Apply").click();
    await atVersion(page, 3);
    assert.deepEqual([(await get("/users/77")).json, (await get("/users/1")).status], [
      { id: "77" },
      404,
    ]);
    const row = page.getByRole("row", { name: /users\/77/ });
    await see(row, "stub");
    await row.click();
    await see(page, "A stub answered in the upstream's place.");
    await see(page.locator("header"), "Stubs 1");
  },
};
