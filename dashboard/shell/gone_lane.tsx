import type { VNode } from "preact";
import { Button } from "../parts/button.tsx";
import { Empty } from "../parts/empty.tsx";
import { stopBrowsingIn } from "../state/browsing.ts";
import { makeLane } from "../state/changes.ts";
import { refusalMessage } from "../state/connection.ts";
import { lastSeenText } from "../state/seen_lanes.ts";
import { attempt } from "../state/notice.ts";
import { go, lane, tab } from "../state/place.ts";

export function LeaveLane(): VNode {
  const leave = (): void => {
    stopBrowsingIn(lane.value);
    go(tab.value, "");
  };
  return <Button onClick={leave}>Go to the default rules</Button>;
}

export function GoneLane(): VNode {
  const rules = lastSeenText.value;
  return (
    <Empty icon="alert" title="This lane is gone">
      <p>{refusalMessage.value}. {rules !== undefined && "This page still has its last rules."}</p>
      <div class="actions">
        {rules !== undefined && (
          <Button look="primary" onClick={() => attempt(() => makeLane(lane.value, rules))}>Make it again</Button>
        )}
        <LeaveLane />
      </div>
    </Empty>
  );
}
