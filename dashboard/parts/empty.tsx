import type { ComponentChildren, VNode } from "preact";
import { Icon, type IconName } from "./icon.tsx";

/** What stands in a view that has nothing else to show. */
export function Empty(
  { icon, title, children }: { icon: IconName; title: string; children?: ComponentChildren },
): VNode {
  return (
    <div class="empty">
      <span class="emblem">
        <Icon name={icon} />
      </span>
      <h2>{title}</h2>
      {children}
    </div>
  );
}
