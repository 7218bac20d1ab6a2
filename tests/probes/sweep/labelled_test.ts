import assert from "node:assert/strict";
import { CLIENTS } from "../../../bench/labelled/mutants.ts";
import { scoreOf } from "../../../bench/labelled/score.ts";
import { test } from "../../support/world.ts";

for (const client of CLIENTS) {
  test(`the sweep finds the quick mutants of the ${client.name} client, and nothing else`, async (t) => {
    const launch = async (args, cwd) => (await t.cli(args, { cwd })).output;
    const { wrongs, found, mutants } = await scoreOf(client, launch, t.dir, true);
    assert.deepEqual([wrongs, found], [[], mutants]);
  }, { needs: [client.command[0]] });
}
