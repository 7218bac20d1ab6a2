import { test } from "@playwright/test";
import { mark } from "./mark.cjs";

mark("other loaded");
test("stands alone", () => {});
