import { computed } from "@preact/signals";
import type { VNode } from "preact";
import type { Stats } from "../../src/base/api.ts";
import { groupsOf, isEnabled } from "../config/outline.ts";
import { valueNamed } from "../config/values.ts";
import { countdown } from "../parts/format.ts";
import { chaosIsOn, running } from "../state/proxy.ts";

const hasWindows = computed(() =>
  chaosIsOn.value && groupsOf(running.value?.config).flatMap(({ rules }) => rules)
    .some(({ value }) => isEnabled(value) && ["afterMs", "forMs"].some((key) => valueNamed(value.when, key)))
);

/** For wherever a change is about to be applied. */
export function WindowsRestart(): VNode | null {
  return hasWindows.value
    ? <p class="note warn restarts">Applying any change starts the rules' time windows again.</p>
    : null;
}

export function WindowState({ open, changesInMs }: NonNullable<Stats["rules"][number]["window"]>): VNode {
  const words = changesInMs === null
    ? open ? "open from now on" : "over"
    : `${open ? "open for" : "opens in"} ${countdown(Math.ceil(changesInMs / 1000) * 1000)}`;
  return <span class={`badge ${open ? "warn" : "plain"}`}>window {words}</span>;
}
