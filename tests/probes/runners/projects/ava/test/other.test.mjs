import test from "ava";

test("stands alone", (t) => t.pass());
