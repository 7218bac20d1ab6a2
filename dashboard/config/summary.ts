import { inWords } from "../parts/format.ts";
import { type Contents, contentsOf, successors } from "./compare.ts";
import { isEnabled, sameRoute, titleOf, type WrittenRule } from "./outline.ts";
import { isReordered, sameValue, withMember } from "./values.ts";

/** What changed from one config to the next, a phrase for each setting and rule. */
export function changesInWords(before: string, after: string): string[] {
  try {
    return differences(contentsOf(before), contentsOf(after));
  } catch {
    // The proxy takes more aliases than this page will write out.
    return before === after ? [] : ["The config changed"];
  }
}

function differences(before: Contents, after: Contents): string[] {
  const changes: string[] = [];
  for (const key of new Set([...before.settings.keys(), ...after.settings.keys()])) {
    const [old, now] = [before, after].map(({ settings }) => settings.get(key));
    if (sameValue(old?.value, now?.value)) continue;
    if (key === "enabled") changes.push(`Chaos ${isEnabled({ enabled: now?.value }) ? "on" : "off"}`);
    else changes.push(`${inWords((now ?? old)!.name)} ${!now ? "removed" : old ? "changed" : "set"}`);
  }
  const next = successors(before, after);
  const say = ({ value }: WrittenRule, what: string): number => changes.push(`“${titleOf(value)}” ${what}`);
  const stayed: WrittenRule[] = [];
  for (const old of before.rules) {
    const now = next.get(old)?.rule;
    if (!now) say(old, "deleted");
    else if (next.get(old)!.isGuess && titleOf(old.value) !== titleOf(now.value)) {
      say(old, `replaced by “${titleOf(now.value)}”`);
    } else if (!sameRoute(old.route, now.route)) say(now, `moved to ${now.route ?? "every request"}`);
    else {
      stayed.push(now);
      const [was, is] = [old, now].map(({ value }) => withMember(value, "enabled", undefined));
      if (!sameValue(was, is)) say(now, "changed");
      else if (isEnabled(old.value) !== isEnabled(now.value)) say(now, isEnabled(now.value) ? "on" : "off");
    }
  }
  const kept = new Set([...next.values()].map(({ rule }) => rule));
  for (const rule of after.rules) if (!kept.has(rule)) say(rule, "added");
  return isReordered(stayed, after.rules) ? [...changes, "Order changed"] : changes;
}
