// A form for one top-level key of the config.
import { signal } from "@preact/signals";
import type { VNode } from "preact";
import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import type { Catalog } from "../../src/base/api.ts";
import { readValue } from "../config/document.ts";
import { withSetting } from "../config/edits.ts";
import { type Problem, problemsOf, under } from "../config/issues.ts";
import { objectForm, type Schema, underOwnNames } from "../config/schema.ts";
import { sameValue, valueNamed } from "../config/values.ts";
import { Button } from "../parts/button.tsx";
import { Dialog } from "../parts/dialog.tsx";
import { inWords } from "../parts/format.ts";
import { IssueList } from "../parts/issue_list.tsx";
import { Warnings } from "../parts/warnings.tsx";
import { WindowsRestart } from "../rules/time_windows.tsx";
import { addedServices, ServiceHelp } from "../shell/service_help.tsx";
import type { Issue } from "../state/api.ts";
import { useCheck } from "../state/check.ts";
import { refresh } from "../state/connection.ts";
import { attempt } from "../state/notice.ts";
import { catalog, health, serviceNames } from "../state/proxy.ts";
import { beginForm, focusIn, type FormStart, useSave } from "./lifecycle.ts";
import { Option, Options } from "./options.tsx";

interface Setting {
  title: string;
  /** What its change is called. */
  what: string;
  schema(catalog: Catalog, lane: string): Schema;
}

const SETTINGS = {
  target: {
    title: "Where requests go",
    what: "Target changed",
    schema: (_, lane) => ({
      type: "string",
      "x-kind": "url",
      description: "The real API, which may have a base path. `demo` is a small one that is built in" +
        (lane && ". Empty follows the default rules' target"),
    }),
  },
  verdict: { title: "How the client is judged", what: "Verdict settings changed", schema: ({ verdict }) => verdict },
  capture: { title: "What is kept of bodies", what: "Capture settings changed", schema: ({ capture }) => capture },
  services: {
    title: "Services",
    what: "Services changed",
    schema: ({ services }) => ({
      ...services,
      description:
        "More APIs and databases behind this proxy. Give one a `target` for a port of its own, or a `host` to intercept it",
    }),
  },
  stubs: {
    title: "Stubs",
    what: "Stubs changed",
    schema: ({ stubs }) => ({
      ...stubs,
      description: "Answers in place of the upstream's, by route, such as `GET /users/:id`. " +
        "A route's answers are given in turn, and the last one stays",
    }),
  },
  replay: {
    title: "The recording to replay",
    what: "Recording changed",
    schema: () => ({
      type: "string",
      description: "A HAR file on the proxy's machine, which the config file names too",
    }),
  },
} satisfies Record<string, Setting>;

interface Start extends FormStart {
  name: keyof typeof SETTINGS;
  schema: Schema;
  value: unknown;
  /** What the form opens with. */
  proposed: unknown;
}

export const settingForm = signal<Start>();

export function openSettingForm(name: Start["name"], propose = (value: unknown): unknown => value): Promise<void> {
  return attempt(async () => {
    const start = await beginForm();
    const schema = SETTINGS[name].schema(catalog.value!, start.lane);
    const written = valueNamed(readValue(start.from.text), name);
    const value = written === undefined ? written : underOwnNames(schema, written);
    settingForm.value = { ...start, name, schema, value, proposed: propose(value) };
  });
}

const close = (): void => void (settingForm.value = undefined);

export function SettingForm({ start }: { start: Start }): VNode {
  const { name, schema, from, joinsDraft } = start;
  const [value, setValue] = useState(start.proposed);
  const body = useRef<HTMLDivElement>(null);
  const [saveEdit, isSaving] = useSave(start, body, close);
  const isFilled = !sameValue(value, start.value);
  const text = useMemo(() => isFilled ? withSetting(from.text, name, value, start.value) : from.text, [value]);
  const own = (issues: Issue[] = []): Problem[] => under(problemsOf(issues), name);
  const checked = useCheck(text);
  const problems = own(checked?.issues);
  // Such as a rule that names a service which has been removed.
  const elsewhere = checked?.issues.filter((issue) => problemsOf([issue])[0].path[0] !== name) ?? [];
  const save = async (): Promise<void> => {
    const before = serviceNames.value;
    await saveEdit({
      what: SETTINGS[name].what,
      text,
      asDraft: joinsDraft,
      isRefused: (issues) => own(issues).length > 0,
    });
    if (name !== "services" || settingForm.value) return;
    await refresh(health);
    addedServices.value = serviceNames.value.filter((service) => !before.includes(service));
  };
  useEffect(() => focusIn(body.current, "input:not(.entry *)"), []);
  const footer = (
    <>
      <Button onClick={close}>Cancel</Button>
      <Button submit look="primary" off={isSaving}>{joinsDraft ? "Save to draft" : "Apply"}</Button>
    </>
  );
  const fields = { schema, value, problems, onChange: setValue };
  return (
    <Dialog title={SETTINGS[name].title} isFilled={isFilled} onClose={close} onSubmit={save} footer={footer}>
      <div class="rule-form" ref={body}>
        {name === "services" && <ServiceHelp />}
        {objectForm(schema) ? <Options {...fields} /> : <Option label={inWords(name)} {...fields} />}
        {elsewhere.length > 0 && <IssueList issues={elsewhere} />}
        {!joinsDraft && <WindowsRestart />}
        {isFilled && <Warnings warnings={checked?.warnings} />}
      </div>
    </Dialog>
  );
}
