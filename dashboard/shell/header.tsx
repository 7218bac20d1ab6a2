import type { VNode } from "preact";
import { openSettingForm } from "../form/setting_form.tsx";
import { Button, Switch } from "../parts/button.tsx";
import { Icon } from "../parts/icon.tsx";
import { browsedLane } from "../state/browsing.ts";
import { switchChaos } from "../state/changes.ts";
import { type Connection, connection } from "../state/connection.ts";
import { draft, draftedLanes } from "../state/draft.ts";
import { go, lane, linkTo, type Tab, tab, TABS } from "../state/place.ts";
import { chaosIsOn, file, health, lanes, running, verdict } from "../state/proxy.ts";
import { FileState } from "./file_state.tsx";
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
  // A lane that has gone stays within reach while it has a draft.
  const ids = new Set([...lanes.value?.lanes.map(({ id }) => id) ?? [], ...draftedLanes.value, lane.value]);
  ids.delete("");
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
              <button
                type="button"
                class="fact target"
                title="Change the target"
                onClick={() => openSettingForm("target")}
              >
                <span>Target</span> <code title={config.target ?? undefined}>{config.target ?? "none"}</code>
                <Icon name="edit" />
              </button>
              {!lane.value && health.value?.listener === "socket" && (
                <button
                  type="button"
                  class="fact"
                  title="Change the services"
                  onClick={() => openSettingForm("services")}
                >
                  <span>Services</span> <code>{Object.keys(config.config.services ?? {}).length}</code>
                  <Icon name="edit" />
                </button>
              )}
              <button type="button" class="fact" title="Change the stubs" onClick={() => openSettingForm("stubs")}>
                <span>Stubs</span> <code>{Object.keys(config.config.stubs ?? {}).length}</code>
                <Icon name="edit" />
              </button>
              {config.config.replay !== undefined && (
                <button
                  type="button"
                  class="fact target"
                  title="Change the recording"
                  onClick={() => openSettingForm("replay")}
                >
                  <span>Replay</span> <code>{String(config.config.replay)}</code>
                  <Icon name="edit" />
                </button>
              )}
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
      {lanes.value && (
        <div class="subhead">
          <Tabs />
          <div class="standing">
            <a class="fact" href={linkTo("lanes")} title="The lane that this browser's requests to the proxy go to">
              <span>Browsing in</span> <b class={browsedLane.value && "badge warn"}>{browsedLane.value || "Default"}</b>
            </a>
            {config && !lane.value && file.value?.path && <FileState status={file.value} version={config.version} />}
          </div>
        </div>
      )}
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
