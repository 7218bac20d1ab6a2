import assert from "node:assert";
import { jest } from "@jest/globals";
import helpers from "./mark.cjs";

const { mark, sleep } = helpers;

jest.retryTimes(1);
for (const side of ["left", "right"]) it.concurrent(side, () => sleep(20).then(() => mark(side)));
it("has a snapshot", () => expect("new").toMatchSnapshot());
it("is tried again", () => (mark("attempt"), assert.equal(1, 2)));
