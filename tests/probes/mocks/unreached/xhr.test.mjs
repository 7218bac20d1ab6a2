// @vitest-environment jsdom
import axios from "axios";
import { http } from "msw";
import { setupServer } from "msw/node";
import { afterAll, beforeAll, expect, test } from "vitest";
import { prices } from "./prices.mjs";

const server = setupServer(http.get("https://api.test/prices", () => Response.json([1, 2])));
beforeAll(() => server.listen({ onUnhandledRequest: "error" }));
afterAll(() => server.close());

test("by XMLHttpRequest", async () => expect(await prices()).toEqual([1, 2]));

test("by http", async () => {
  axios.defaults.adapter = "http";
  expect(await prices()).toEqual([1, 2]);
});
