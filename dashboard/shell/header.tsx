import type { VNode } from "preact";
import { Button, Switch } from "../parts/button.tsx";
import { Icon } from "../parts/icon.tsx";
import { switchChaos } from "../state/changes.ts";
import { type Connection, connection } from "../state/connection.ts";
import { draft } from "../state/draft.ts";
import { go, lane, linkTo, type Tab, tab, TABS } from "../state/place.ts";
import { chaosIsOn, lanes, running, verdict } from "../state/proxy.ts";
import { flipTheme } from "./theme.ts";

const STATES: Record<Connection, string> = {
  connecting: "Connecting",
  live: "Live",
  reconnecting: "Reconnecting",
  locked: "Locked",
  refused: "Refused",
  gone: "No such lane",
};

export function Header(): VNode {
  const config = running.value;
  const ids = new Set([...lanes.value?.lanes.map(({ id }) => id) ?? [], ...lane.value ? [lane.value] : []]);
  return (
    <header>
      <div class="masthead">
        <h1>
          <Icon name="bolt" />chaos-edge
        </h1>
        <span class={`connection ${connection.value}`} role="status">{STATES[connection.value]}</span>
        <div class="facts">
          {lanes.value && (
            <label class="fact">
              <span>Lane</span>
              <select
                aria-label="Lane"
                value={lane.value}
                onChange={(event) => go(tab.value, event.currentTarget.value)}
              >
                <option value="">Default</option>
                {[...ids].map((id) => <option key={id} value={id}>{id}</option>)}
              </select>
            </label>
          )}
          {config && (
            <>
              <a class="version" href={linkTo("history")}>Version {config.version}</a>
              <p class="fact target" title={config.target ?? undefined}>
                <span>Target</span> <code>{config.target}</code>
              </p>
              <p class="fact" title={String(config.seed)}>
                <span>Seed</span> <code>{config.seed}</code>
              </p>
            </>
          )}
        </div>
        <div class="master">
          {config && (
            <Switch on={chaosIsOn.value} label="Chaos" onChange={switchChaos}>
              Chaos {chaosIsOn.value ? "on" : "off"}
            </Switch>
          )}
          <Button icon="theme" look="quiet" label="Switch between light and dark" onClick={flipTheme} />
        </div>
      </div>
      {lanes.value && <Tabs />}
    </header>
  );
}

function Tabs(): VNode {
  const findings = verdict.value?.findings.length;
  return (
    <nav aria-label="Views">
      {(Object.keys(TABS) as Tab[]).map((key) => (
        <a key={key} href={linkTo(key)} aria-current={key === tab.value ? "page" : undefined}>
          {TABS[key]}
          {key === "yaml" && draft.value && <span class="dot" title="There is a draft" />}
          {key === "verdict" && !!findings && <span class="bubble" title="Findings">{findings}</span>}
        </a>
      ))}
    </nav>
  );
}
