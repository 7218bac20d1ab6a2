import { it } from "vitest";
import { mark } from "./mark.cjs";

mark("other loaded");
it("stands alone", () => {});
