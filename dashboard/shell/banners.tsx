import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import { Button } from "../parts/button.tsx";
import { counted, shortList } from "../parts/format.ts";
import { useSettled } from "../parts/use_settled.ts";
import { messageOf } from "../state/api.ts";
import { browsedLane, browsedLaneIsGone, browseIn } from "../state/browsing.ts";
import { connection } from "../state/connection.ts";
import { fileName } from "../state/file.ts";
import { losses } from "../state/lost.ts";
import { lane } from "../state/place.ts";
import { chaosIsOn, file, health, lanes, running } from "../state/proxy.ts";
import { LostRules } from "./lost_rules.tsx";

/** A file that is being saved is half written, or not yet loaded, for less than this. */
const SAVING_MS = 1500;

/** Whatever makes the proxy act otherwise than its rules say. */
export function Banners(): VNode {
  const approximated = running.value?.approximated ?? [];
  const isAway = connection.value === "reconnecting";
  return (
    <div class="banners" role="status">
      {isAway && running.value && (
        <p class="note warn">The proxy is not answering. This is its last known state; the page keeps trying.</p>
      )}
      {!isAway && health.value?.problems.map((problem) => <p key={problem} class="note bad">{messageOf(problem)}.</p>)}
      {!isAway && <FileTrouble />}
      <ClientNotices />
      <StoppedRules />
      {losses.value[0] && (
        <LostRules
          key={losses.value[0].id}
          loss={losses.value[0]}
          more={losses.value.length - 1}
          current={running.value!}
        />
      )}
      {browsedLaneIsGone.value && (
        <div class="note bad actions">
          <p class="grow">
            This browser is in the lane <b>{browsedLane.value}</b>, which is gone, so its requests to the proxy get 400.
          </p>
          <Button onClick={() => browseIn("")}>Leave the lane</Button>
        </div>
      )}
      {!chaosIsOn.value && <ChaosOff />}
      {approximated.length > 0 && (
        <p class="note warn">
          This listener has no socket to break, so it sends a broken 502 in place of:{" "}
          {approximated.map(({ rule, fault }) => `${fault} in “${rule}”`).join(", ")}.
        </p>
      )}
    </div>
  );
}

/** What the proxy has seen clients do wrong of late, such as reject its certificate. */
function ClientNotices(): VNode | null {
  const [read, setRead] = useState<string[]>([]);
  const all = health.value?.notices ?? [];
  const unread = all.filter((line) => !read.includes(line));
  // One that comes again after it has lapsed is news.
  useEffect(() => setRead((lines) => lines.filter((line) => all.includes(line))), [health.value]);
  if (unread.length === 0) return null;
  return (
    <div class="note warn actions">
      <div class="grow">{unread.map((line) => <p key={line}>{messageOf(line)}.</p>)}</div>
      <Button onClick={() => setRead(all)}>Hide</Button>
    </div>
  );
}

/** A lane's rules for a service that has been renamed or removed. The default rules' page names every such lane. */
function StoppedRules(): VNode | null {
  const stopped = lanes.value?.lanes.filter(({ id, warnings }) => warnings && (!lane.value || id === lane.value)) ?? [];
  if (stopped.length === 0) return null;
  return (
    <p class="note bad">
      {lane.value
        ? `This lane has rules that cannot fire. ${shortList(stopped[0].warnings!)}`
        : `Some rules name a service that is not there, and cannot fire. See the ${
          stopped.length === 1 ? "lane" : "lanes"
        } ${shortList(stopped.map(({ id }) => id))}.`}
    </p>
  );
}

function FileTrouble(): VNode | null {
  const isUnloaded = useSettled(file.value?.state === "changed", SAVING_MS) && file.value?.state === "changed";
  const [first, ...more] = file.value?.issues ?? [];
  if (isUnloaded) return <p class="note warn">{fileName.value} has an edit that has not been loaded.</p>;
  if (!first) return null;
  return (
    <p class="note bad">
      {fileName.value} cannot be loaded, so the rules are as they were. {first.line && `Line ${first.line}: `}
      {first.path && <code>{`${first.path}: `}</code>}
      {briefly(first.message)} {more.length > 0 && `(and ${counted(more.length, "more problem")})`}
    </p>
  );
}

/** Beside a guess, the list of all names would fill a phone's screen. */
function briefly(message: string): string {
  return message.replace(/(?<=Did you mean .*\?) Expected one of: .*/, "");
}

/** The switch is one lane's, so this says what it leaves running. */
function ChaosOff(): VNode {
  const others = lanes.value?.lanes.filter(({ id }) => id !== lane.value) ?? [];
  if (!lane.value && others.length === 0 && !browsedLane.value) {
    return <p class="note">Chaos is off: no rule runs, and every request passes through untouched.</p>;
  }
  const stillOn = others.find(({ id, enabled }) => enabled && id === browsedLane.value);
  return (
    <p class={`note ${stillOn ? "warn" : ""}`}>
      Chaos is off in {lane.value ? `the lane ${lane.value}` : "the default rules"} alone: no rule runs there.{" "}
      {stillOn
        ? <b>This browser is in the lane {stillOn.id}, where it is still on.</b>
        : "Each lane has its own switch."}
    </p>
  );
}
