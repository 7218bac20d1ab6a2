import type { VNode } from "preact";
import type { Entry, OpenEntry } from "../../src/base/api.ts";
import { withoutRule, withRule, withRuleMoved } from "../config/edits.ts";
import type { WrittenRule } from "../config/outline.ts";
import { Button } from "../parts/button.tsx";
import { api } from "../state/api.ts";
import { quickEdit } from "../state/changes.ts";
import { attempt } from "../state/notice.ts";
import { chaosIsOn, ensureCatalog, health, running, serviceNames } from "../state/proxy.ts";
import { conditionsFor, pathFor, routeFor } from "./route_for.ts";
import { rulesIn } from "./rule_link.ts";

const MAX_NAME = 200;

/** Sets or removes a breakpoint: a `pause` rule for the request's route, operation and service. */
export function BreakpointButton({ entry }: { entry: Entry | OpenEntry }): VNode | null {
  if (health.value?.store !== "memory") return null;
  const { method, operation, service, intercepted, host } = entry;
  const route = entry.tcp ? "" : routeFor(entry);
  const words = ["pause", service ?? (intercepted && host), route, !route.endsWith(`/${operation}`) && operation];
  const name = words.filter(Boolean).join(" ").slice(0, MAX_NAME).trim();
  const { global = [], routes = {} } = running.value?.config ?? {};
  const isSet = [global, ...Object.values(routes!)].flat().some((rule) => rule.name === name);

  const ruleIn = (text: string): WrittenRule | undefined => rulesIn(text).find(({ value }) => value.name === name);
  const without = (text: string): string => ruleIn(text) ? withoutRule(text, ruleIn(text)!) : text;
  // As the first global rule it comes before any that might answer, and it changes no route's turn.
  const added = (text: string): string => {
    const when = {
      ...route && { method, path: pathFor(entry) },
      ...conditionsFor(entry, serviceNames.value.length > 0),
    };
    text = withRule(without(text), undefined, null, { name, when, pause: {} });
    for (let rule = ruleIn(text)!; rule.index > 0; rule = { ...rule, index: rule.index - 1 }) {
      text = withRuleMoved(text, rule, -1);
    }
    return text;
  };
  const toggle = (): Promise<void> =>
    attempt(async () => {
      await ensureCatalog();
      const what = isSet ? "Breakpoint removed" : `Breakpoint set${chaosIsOn.value ? "" : ", but Chaos is off"}`;
      await quickEdit(what, isSet ? without : added);
    });
  return <Button icon="pause" onClick={toggle}>{isSet ? "Stop pausing these" : "Pause requests like this"}</Button>;
}

export function release(id: number, fault: object = {}): Promise<void> {
  return attempt(() => api.release(id, fault));
}

export function ReleaseButtons({ entry }: { entry: OpenEntry }): VNode {
  const { id } = entry;
  return (
    <div class="actions release">
      <Button icon="play" look="primary" onClick={() => release(id)}>Go on</Button>
      {entry.tcp
        ? <Button icon="bolt" onClick={() => release(id, { hang: {} })}>Hang</Button>
        : <Button icon="bolt" onClick={() => release(id, { fail: {} })}>Fail with 503</Button>}
      <Button icon="close" onClick={() => release(id, { dropConnection: {} })}>Drop</Button>
    </div>
  );
}
