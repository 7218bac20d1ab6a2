import type { VNode } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { withSetting } from "../config/edits.ts";
import { Field, Problems } from "../form/field.tsx";
import { Button } from "../parts/button.tsx";
import { Dialog } from "../parts/dialog.tsx";
import { messageOf, statusOf } from "../state/api.ts";
import { makeLane } from "../state/changes.ts";
import { go, lane } from "../state/place.ts";
import { running } from "../state/proxy.ts";
import { lastSeenText } from "../state/seen_lanes.ts";

const LIFETIMES = { "1h": "1 hour", "8h": "8 hours", "24h": "24 hours" };

/** A lane follows the default rules in these, or may not have them. */
const NOT_COPIED = ["target", "port", "services", "discover", "sweep"];

/** A lane that has gone leaves the rules that this page last saw in it, if any. */
function textInView(): string | undefined {
  return running.value?.yaml ?? lastSeenText.value;
}

function copyOfRules(): string {
  const text = textInView() ?? "";
  return lane.value ? text : NOT_COPIED.reduce((rest, key) => withSetting(rest, key, undefined), text);
}

export function NewLane({ onClose }: { onClose(): void }): VNode {
  const input = useRef<HTMLInputElement>(null);
  const [copies, setCopies] = useState(false);
  const [lifetime, setLifetime] = useState("1h");
  const [failure, setFailure] = useState<{ isName: boolean; message: string }>();
  useEffect(() => input.current?.focus(), []);

  const create = async (): Promise<void> => {
    const id = input.current!.value.trim();
    // A URL cannot hold `.` or `..` as a segment.
    if (!/^(?!\.\.?$)[\w.-]{1,64}$/.test(id)) {
      return setFailure({ isName: true, message: "Use 1 to 64 letters, digits, dots, dashes or underscores." });
    }
    try {
      const yaml = withSetting(copies ? copyOfRules() : "global: []\n", "ttlMs", lifetime);
      await makeLane(id, yaml);
      onClose();
      go("lanes", id);
    } catch (error) {
      const isName = statusOf(error) === 412;
      setFailure({ isName, message: isName ? "There is already a lane with this name." : messageOf(error) });
    }
  };

  const problems = failure ? [{ path: [], message: failure.message }] : [];
  const footer = (
    <>
      <Button onClick={onClose}>Cancel</Button>
      <Button submit look="primary">Create</Button>
    </>
  );
  return (
    <Dialog title="New lane" onClose={onClose} onSubmit={create} footer={footer}>
      <div class="fields">
        <Field
          label="Name"
          hint="It becomes part of the lane's base URL"
          problems={failure?.isName ? problems : []}
          control={(wiring) => <input {...wiring} ref={input} spellcheck={false} autocapitalize="off" />}
        />
        <Field
          label="Starts with"
          control={(wiring) => (
            <select
              {...wiring}
              onChange={(event) => setCopies(event.currentTarget.selectedIndex === 1)}
            >
              <option>No rules</option>
              <option disabled={textInView() === undefined}>A copy of the rules in view</option>
            </select>
          )}
        />
        <Field
          label="Lasts"
          hint="Counted from its last change"
          control={(wiring) => (
            <select
              {...wiring}
              value={lifetime}
              onChange={(event) => setLifetime(event.currentTarget.value)}
            >
              {Object.entries(LIFETIMES).map(([time, name]) => <option key={time} value={time}>{name}</option>)}
            </select>
          )}
        />
      </div>
      {!failure?.isName && <Problems problems={problems} />}
    </Dialog>
  );
}
