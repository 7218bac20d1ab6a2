// Ways to lose work on the page, or to have it say what is not so.
import assert from "node:assert/strict";
import { parse } from "yaml";
import { read } from "../support/markdown.ts";
import { atVersion, button, eventually, field, openTab, rows, see, SHOP, typeYaml } from "./browser.ts";

const chaos = (page) => page.getByRole("switch", { name: "Chaos", exact: true });
const namesIn = async (proxy) => (await proxy.api("stats")).rules.map(({ id }) => id);
const editorText = async (page) => (await page.locator(".cm-line").allTextContents()).join("\n");
const hasFocus = (control) =>
  eventually(async () => assert.ok(await control.evaluate((element) => element === document.activeElement)));

export const editingFlows = {
  async "a merge keeps a drafted rule on its route, and asks about what both changed"({ serve, open }) {
    const shipped = read("chaos.yaml");
    const proxy = await serve(shipped);
    const page = await open(`${proxy.dashboard}#yaml`);
    await typeYaml(page, `seed: 4\n${shipped}    - name: mine\n      latency: 5\n`);
    await proxy.reload(
      `${shipped.replace("global:", "seed: 5\n$&")}  GET /users:\n    - name: theirs\n      latency: 9\n`,
    );
    await see(page, "Version 3 has since been applied");
    await button(page, "Review and apply").click();
    await see(page, "Which to keep: seed");
    assert.equal(await button(page, "Merge both").getAttribute("aria-disabled"), "true");
    await page.getByRole("radio", { name: /Running now/ }).check();
    await button(page, "Merge both").click();
    await button(page, "Apply").click();
    await atVersion(page, 4);
    const { routes, seed } = await proxy.written();
    assert.deepEqual(routes["GET /events"].map(({ name }) => name), ["broken stream", "mine"]);
    assert.deepEqual(routes["GET /users"].map(({ name }) => name), ["theirs"]);
    assert.equal(seed, 5);
    await hasFocus(page.getByRole("main"));
  },

  async "a double click acts once, and Undo goes back step by step"({ serve, open }) {
    const proxy = await serve();
    const page = await open(`${proxy.dashboard}#rules`);
    // The pause lets the next rule's button slide under the pointer.
    await button(page, "Delete flaky users").hover();
    for (const clickCount of [1, 2]) {
      await page.mouse.down({ clickCount });
      await page.mouse.up({ clickCount });
      await see(page, "This is version 3");
    }
    await chaos(page).dblclick();
    await see(page, "Chaos is off. This is version 4");
    assert.deepEqual(await namesIn(proxy), ["slow users"]);
    await button(page, "Undo").click();
    await see(page, "Next to undo: “flaky users” deleted");
    await button(page, "Dismiss").click();
    await button(page, "Undo: “flaky users” deleted").click();
    await atVersion(page, 6);
    assert.equal(await proxy.yaml(), SHOP);
    await button(page, "Nothing to undo").waitFor();

    await openTab(page, "History");
    await see(page.getByRole("button", { name: /^Version 4/ }), "Chaos off");
    await page.getByRole("button", { name: /^Version 1/ }).click();
    await see(field(page, "Config"), "target: demo");
    assert.equal(await page.locator(".added").count(), 0);
    await page.getByRole("button", { name: /^Version 3 “flaky users” deleted/ }).click();
    await button(page, "Restore this version").dblclick();
    await see(page, "Version 3 restored. This is version 7");
    await button(page, "Undo").click();
    await see(page, "This is version 8");
    assert.equal(await proxy.yaml(), SHOP);
  },

  async "a draft outlasts a stale Undo, Ctrl+Z and a restore, and errors make way"({ serve, open }) {
    const proxy = await serve();
    const page = await open(`${proxy.dashboard}#yaml`);
    await typeYaml(page, `${SHOP}# first\n`);
    await page.keyboard.press("ControlOrMeta+Home");
    await page.keyboard.press("Shift+ArrowDown");
    await page.keyboard.press("Delete");
    await button(page, "Discard").click();
    await field(page, "Config as YAML").focus();
    await page.keyboard.press("ControlOrMeta+z");
    assert.equal(await editorText(page), SHOP);
    await button(page, "Undo").waitFor();
    await typeYaml(page, "global: [");
    await button(page, "Undo").waitFor({ state: "detached" });

    await page.getByRole("button", { name: /^Target/ }).click();
    await see(page.locator(".toast"), "has a mistake on line");
    await field(page, "Problems").waitFor();
    const [problems, toast] = await Promise.all(
      [field(page, "Problems"), page.locator(".toast")].map((it) => it.boundingBox()),
    );
    assert.ok(problems.y + problems.height <= toast.y + 1);
    await typeYaml(page, `${SHOP}# second\n`);
    await page.locator(".toast").waitFor({ state: "detached" });

    await openTab(page, "Rules");
    await button(page, "Delete slow users").click();
    await button(page, "Undo").click();
    await see(page, "slow users");
    await openTab(page, "History");
    await page.getByRole("button", { name: /^Version 1/ }).click();
    await button(page, "Restore this version").click();
    await see(field(page, "Draft"), "A restore has since made version 3");
    await openTab(page, "YAML");
    await eventually(async () => assert.equal(await editorText(page), `${SHOP}# second\n`));
  },

  async "the form keeps digits and comments, adds nothing unasked, and says what never runs"({ serve, open }) {
    const proxy = await serve(`target: demo
routes:
  # Above the route.
  /a:
    - name: tea
      when:
        method:
          - PUT # In the list.
      fail: { status: 418, headers: { v: 1.10 } }
`);
    const page = await open(`${proxy.dashboard}#rules`);
    const dialog = page.getByRole("dialog");
    await button(page, "Edit tea").click();
    await field(field(page, "Fail"), "Body").fill('{"id": 1234567890123456789}');
    await see(dialog.getByRole("alert"), "1234567890123456789");
    await field(field(page, "Fail"), "Body").fill('{"price": 0.10000000000000000001}');
    await field(page, "Method").fill("PUT, POST");
    await field(page, "Route").fill("");
    await button(page, "Add another fault").click();
    await page.getByRole("button", { name: /^Latency Waits/ }).first().click();
    await see(dialog, "It never gets as far as latency");
    await button(page, "Run Latency earlier").click();
    await see(dialog, "Waits 200 ms and answers 418");
    await button(page, "Add another fault").click();
    await page.getByRole("button", { name: /^Header transform/ }).click();
    assert.deepEqual(await field(page, "Delete").evaluateAll((all) => all.map(({ value }) => value)), ["", ""]);
    await button(page, "Remove Header transform").click();

    for (let i = 0; i < 3; i++) await page.keyboard.press("Escape");
    await button(page, "Keep it open").click();
    await button(page, "Apply").click();
    await atVersion(page, 3);
    const text = await proxy.yaml();
    for (const kept of ["# Above the route.", "PUT # In the list.", "v: 1.10", "0.10000000000000000001"]) {
      assert.ok(text.includes(kept), `${kept} in ${text}`);
    }
    assert.deepEqual(Object.keys(parse(text).global[0]), ["name", "when", "latency", "fail"]);
    await hasFocus(button(page, "Edit tea"));
    await page.keyboard.press("Enter");
    await field(page, "Route").waitFor();
    await page.keyboard.press("Escape");
    await hasFocus(button(page, "Edit tea"));
  },

  async "a draft's warnings are told apart, in the editor and in the review"({ serve, open }) {
    const proxy = await serve();
    const page = await open(`${proxy.dashboard}#yaml`);
    await typeYaml(page, "target: demo\nglobal: [fail, cors, latency: 1]\n");
    const [first, second] = [1, 2].map((i) => `global[${i}] is never reached: global[0] ends every request first.`);
    await see(page, `The draft is valid, with 3 rules. Warning: ${first} Warning: ${second}`);
    await button(page, "Review and apply").click();
    await see(page.getByRole("dialog"), second);
  },

  async "a body whose JSON has a key twice is sent as it was typed"({ serve, open }) {
    const proxy = await serve();
    const page = await open(`${proxy.dashboard}#rules`);
    const body = '{"id": 1, "id": 2}';
    await button(page, "Edit flaky users").click();
    await field(field(page, "Fail nth"), "Body").fill(body);
    await button(page, "Apply").click();
    await atVersion(page, 3);
    assert.equal((await proxy.written()).routes["GET /users/:id"][0].failNth.body, body);
    await button(page, "Edit flaky users").click();
    assert.equal(await field(field(page, "Fail nth"), "Body").inputValue(), body);
  },

  async "the target and the verdict have forms"({ serve, open }) {
    const proxy = await serve(`${SHOP}verdict:\n  Ignore_Fields:\n    - /sentAt # why\n`);
    const page = await open(`${proxy.dashboard}#verdict`);
    await page.getByRole("button", { name: /^Target/ }).click();
    await field(page, "Target").fill("ftp://x");
    await button(page, "Apply").click();
    await see(page.getByRole("dialog"), "expected an http");
    await field(page, "Target").fill("localhost:1");
    await page.keyboard.press("Enter");
    await see(page.locator("header"), "http://localhost:1");

    await button(page, "Settings").click();
    await field(page, "Ignore fields").fill("/sentAt, nonce");
    await field(page, "Max attempts").fill("4");
    await button(page, "Ignore: add a row").click();
    await field(page, "Kind").selectOption("no-backoff");
    await page.keyboard.press("Escape");
    await see(page, "lose what you have entered");
    await button(page, "Apply").click();
    await atVersion(page, 4);
    assert.deepEqual((await proxy.written()).verdict, {
      Ignore_Fields: ["/sentAt", "nonce"],
      expect: { maxAttempts: 4 },
      ignore: [{ kind: "no-backoff" }],
    });
    assert.match(await proxy.yaml(), /localhost:1 +# built in[^]*sentAt # why/);
  },

  async "with a token, a draft outlasts an editor that fails to load, and bodies can be switched on"({ serve, open }) {
    const proxy = await serve(SHOP, { token: "sesame" });
    const page = await open(`${proxy.dashboard}#rules`);
    await page.route("**/editor.js", (route) => route.abort());
    await field(page, "Token").fill("sesame");
    await page.keyboard.press("Enter");
    await button(page, "Edit slow users").click();
    await field(page, "Time").fill("30");
    await button(page, "Save to draft").click();
    await openTab(page, "YAML");
    await see(page, "The editor could not be loaded");
    const editor = field(page, "Config as YAML");
    await editor.fill(`${await editor.inputValue()}# plain\n`);
    await button(page, "Review and apply").click();
    await button(page, "Apply").click();
    await atVersion(page, 3);
    assert.equal(await proxy.yaml(), `${SHOP.replace("latency: 20", "latency: 30")}# plain\n`);

    await proxy.hit("/users");
    await openTab(page, "Traffic");
    await rows(page).click();
    await button(page, "Set what is kept").click();
    await field(page, "Body bytes").fill("4kb");
    await button(page, "Apply").click();
    await atVersion(page, 4);
    assert.deepEqual((await proxy.written()).capture, { bodyBytes: "4kb" });
  },
};
