import { button, field, hasRows, openTab, rows, see, SHOP, typeYaml } from "./browser.ts";

const CONFIG = `${SHOP}  "POST /orders":
    - name: lost receipt
      when: { first: 1 }
      dropConnection: { phase: response }
  "PUT /orders/:id": [pause]
capture: { bodyBytes: 1KiB }
`;

/** Takes a page through every state of the dashboard, and calls `visit` with each one's name. */
export async function tour({ serve, open }, view, visit) {
  const proxy = await serve(CONFIG, { token: "sesame" });
  const page = await open(proxy.dashboard, view);
  const stop = async (name, text) => {
    await see(page, text);
    await visit(page, name);
  };

  await field(page, "Token").fill("wrong");
  await button(page, "Unlock").click();
  await stop("token", "did not accept");
  await field(page, "Token").fill("sesame");
  await button(page, "Unlock").click();
  await stop("empty", "No traffic yet");

  for (const path of ["/users", "/users/1?expand=orders", "/users/2", "/missing"]) await proxy.hit(path);
  for (let i = 0; i < 2; i++) await proxy.hit("/orders", { method: "POST", body: "{}" });
  await hasRows(page, 6);
  if (await button(page, "Charts").getAttribute("aria-pressed") === "false") await button(page, "Charts").click();
  await stop("traffic", "Requests a second");
  await field(page, "Filter").fill("nothing");
  await button(page, "Pause").click();
  await stop("no-match", "No request matches");
  await button(page, "Show all requests").click();
  const paused = proxy.hit("/orders/1", { method: "PUT", body: '{"quantity":2}' });
  await stop("in-progress", "Fail with 503");
  await field(page, "In progress").getByRole("button", { name: /^Paused/ }).click();
  await stop("paused", '"quantity": 2');
  await button(field(page, "Request details"), "Drop").click();
  await paused;
  await hasRows(page, 7);
  await button(page, "Close the details").click();
  await rows(page).nth(2).click();
  await stop("details", "Rules that fired");

  await button(page, "Add a fault for this route").click();
  await stop("picker", "What should go wrong?");
  await page.getByRole("button", { name: /^Fail randomly/ }).click();
  await field(page, "Rate").fill("10");
  await button(page, "Headers: add a row").click();
  await page.getByText("Only sometimes").click();
  await stop("form", "Did you mean 10%?");
  await button(page, "Cancel").click();

  await openTab(page, "Rules");
  await page.getByRole("switch", { name: "Enable slow users" }).click();
  await stop("rules", "This is version 3");
  await button(page, "Dismiss").click();

  await openTab(page, "YAML");
  await typeYaml(page, CONFIG.replace("n: 2", "n: 0"));
  await stop("yaml", "The draft has 1 problem");
  await typeYaml(page, (await proxy.yaml()).replace("n: 2", "n: 4"));
  await button(page, "Review and apply").click();
  await stop("review", "Your changes to version 3");
  await proxy.reload((await proxy.yaml()).replace("n: 2", "n: 3"));
  await stop("conflict", "changed while you were editing");
  await button(page, "Keep editing").click();
  await button(page, "Discard").click();
  await button(page, "Dismiss").click();

  await openTab(page, "History");
  await page.getByRole("button", { name: /^Version 3/ }).click();
  await stop("history", "Restore this version");
  await openTab(page, "Verdict");
  await stop("verdict", "A write was carried out twice");
  await button(page, "Settings").click();
  await stop("verdict settings", "How the client is judged");
  await button(page, "Cancel").click();

  await page.getByRole("button", { name: /^Services/ }).click();
  await button(page, "Services: add a row").click();
  await button(page, "Upstream options").click();
  await field(page, "Name").fill("pay");
  await page.keyboard.press("Escape");
  await stop("services", "needs a target");
  await button(page, "Close anyway").click();

  await openTab(page, "Lanes");
  await button(page, "New lane").click();
  await field(page, "Name").fill("checkout");
  await stop("new-lane", "Starts with");
  await button(page, "Create").click();
  await page.locator("header").getByText("Version 1").waitFor();
  await button(page, "Browse in this lane").click();
  await stop("lanes", "Stop browsing in it");
  await openTab(page, "Rules");
  await page.getByRole("switch", { name: "Chaos" }).click();
  await button(page, "Dismiss").click();
  await stop("no-rules", "No rules yet");
  await proxy.api("lanes/checkout", { method: "DELETE" });
  await stop("gone", "This lane is gone");
  await button(page, "Go to the default rules").click();
  await see(page, "lost receipt");
  await proxy.close();
  await stop("away", "last known state");
}
