import type { Scenario } from "../lab.ts";
import { SIDE_BY_SIDE, SIDE_BY_SIDE_COLUMNS, sideBySide } from "../load/side_by_side.ts";
import { startProxy } from "../servers/proxy.ts";
import { manyRoutes, noRules, realisticRules } from "../servers/rules.ts";
import { nginxUpstream } from "../servers/upstreams.ts";
import { attempt, newTable } from "../table.ts";

const ROUNDS = 4;

export const rules: Scenario = {
  name: "rules",
  title: "The cost of rules and routes",
  contenders: ["deno", "bun"],
  quickContenders: ["deno"],
  rivals: "with-rules",
  async run(lab) {
    // The realistic set comes last, so that the code it wakes up has no part in the cost of routes.
    const variants = [
      { id: "rules-none", title: "No rules on either side, which shows the method's own error", rules: noRules },
      { id: "routes-1000", title: "1,000 routes", rules: manyRoutes(lab.size(1000, 10)), chart: "kept" },
      { id: "routes-10000", title: "10,000 routes", rules: manyRoutes(lab.size(10_000, 100)), chart: "kept" },
      { id: "rules-realistic", title: "A realistic rule set", rules: realisticRules, chart: "rps" },
    ].map(({ rules, ...layout }) => ({ rules, table: newTable({ ...layout, columns: SIDE_BY_SIDE_COLUMNS }) }));
    const tables = variants.map(({ table }) => table);

    const upstream = await nginxUpstream("load");
    await lab.each(tables, async (contender) => {
      await using first = await startProxy(contender, upstream, { pin: "proxy" });
      await using second = await startProxy(contender, upstream, { pin: "proxy" });
      await lab.warmPair(first, second);
      for (const { rules, table } of variants) {
        await attempt(table, contender.name, async () => {
          for (const [base, other] of lab.bothWays(first, second)) {
            await Promise.all([base.reload(noRules), other.reload(rules)]);
            // A round that is not counted collects the reload's garbage, and compiles the rules' code.
            if (!lab.quick && rules !== noRules) await sideBySide(base, other, rules === realisticRules ? 2 : 1);
            await lab.repeat(table, contender.name, ROUNDS / 2, () => sideBySide(base, other));
          }
        });
      }
    });
    const method = `${SIDE_BY_SIDE} The baseline is the same proxy with no rules; medians of ${ROUNDS} rounds, ` +
      "with the roles swapped halfway. " +
      "The request shares a prefix with the many routes and matches none. The realistic set has 20 routes and runs " +
      "`cors`, `failRandomly` and `failNth` on each request, set never to refuse it.";
    return { method, tables };
  },
};
