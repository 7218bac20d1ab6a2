import type { ComponentChildren, VNode } from "preact";
import { useId } from "preact/hooks";
import type { Problem } from "../config/issues.ts";

/** What ties a control to its label, hint and errors. */
export interface Wiring {
  id: string;
  "aria-describedby": string;
  "aria-invalid": boolean;
}

interface Props {
  label: string;
  required?: boolean;
  hint?: string;
  wide?: boolean;
  problems?: Problem[];
  control(wiring: Wiring): ComponentChildren;
}

export function Field({ label, required, hint, wide, problems = [], control }: Props): VNode {
  const id = useId();
  return (
    <div class={`field ${wide ? "wide" : ""}`}>
      <div>
        <label for={id}>{label}</label>
        {required && <span class="muted small">required</span>}
      </div>
      {control({ id, "aria-describedby": `${id}-about`, "aria-invalid": problems.length > 0 })}
      <div id={`${id}-about`}>
        <Problems problems={problems} />
        <Hint text={hint} />
      </div>
    </div>
  );
}

/** Descriptions in the schemas mark code with backticks. */
export function Hint({ text }: { text?: string }): VNode | null {
  if (!text) return null;
  return <p class="hint">{text.split("`").map((part, i) => i % 2 ? <code key={i}>{part}</code> : part)}</p>;
}

export function Problems({ problems, named }: { problems: Problem[]; named?: boolean }): VNode {
  return (
    <>
      {problems.map(({ path, message }, i) => (
        <p key={i} class="problem" role="alert">{named && path.length > 0 && `${path.join(".")}: `}{message}</p>
      ))}
    </>
  );
}
