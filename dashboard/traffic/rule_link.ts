import { formatPath } from "../../src/base/shared/config_path.ts";
import { outline, sameRoute, tidyRoute, type WrittenRule } from "../config/outline.ts";
import { asJson } from "../config/values.ts";
import { showRule } from "../rules/open.ts";
import { startingPoint } from "../state/draft.ts";
import { attempt, notice } from "../state/notice.ts";
import { catalog, ensureCatalog, history } from "../state/proxy.ts";

/** Needs the catalog. */
export function rulesIn(text: string): WrittenRule[] {
  return outline(text, catalog.value!).flatMap(({ rules }) => rules);
}

/** A rule with no name is known by its place, which another may have by now. So it is looked for by what it says. */
export function showRuleOf(version: number, id: string): Promise<void> {
  return attempt(async () => {
    await Promise.all([ensureCatalog(), history.refresh()]);
    const then = history.value?.versions.find((old) => old.version === version);
    const was = then && rulesIn(then.yaml).find((rule) => idOf(rule) === id);
    const same = rulesIn(startingPoint().text).filter((rule) =>
      rule.value.name === id || was && saysTheSame(rule, was)
    );
    const now = same.find((rule) => idOf(rule) === id) ?? same[0];
    if (now) return showRule(idOf(now));
    const it = was ? `It was ${asJson(was.value)}.` : "The history no longer has that version.";
    notice.value = { text: `That rule has been changed or removed since version ${version}. ${it}` };
  });
}

function idOf({ route, index, value: { name } }: WrittenRule): string {
  if (name !== undefined) return String(name).trim();
  return formatPath(route === null ? ["global", index] : ["routes", tidyRoute(route)!, index]);
}

function saysTheSame(a: WrittenRule, b: WrittenRule): boolean {
  const words = ({ value }: WrittenRule): string => JSON.stringify({ ...value, name: undefined, enabled: undefined });
  return sameRoute(a.route, b.route) && words(a) === words(b);
}
