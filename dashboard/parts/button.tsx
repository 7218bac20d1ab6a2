import type { ComponentChildren, VNode } from "preact";
import { Icon, type IconName } from "./icon.tsx";

interface Props {
  onClick?(): unknown;
  icon?: IconName;
  /** Its name, where the content is only an icon or says too little by itself. */
  label?: string;
  look?: "primary" | "quiet";
  submit?: boolean;
  pressed?: boolean;
  /** It keeps the keyboard's focus, which a disabled button would drop. */
  off?: boolean;
  /** Names an action that people take several times in a row. */
  repeats?: string;
  children?: ComponentChildren;
}

export function Button({ onClick, icon, label, look, submit, pressed, off, repeats, children }: Props): VNode {
  return (
    <button
      type={submit ? "submit" : "button"}
      class={`button ${look ?? ""} ${children ? "" : "square"}`}
      aria-label={label}
      title={label}
      aria-pressed={pressed}
      data-repeats={repeats}
      aria-disabled={off || undefined}
      onClick={(event) => off ? event.preventDefault() : onClick?.()}
    >
      {icon && <Icon name={icon} />}
      {children && <span>{children}</span>}
    </button>
  );
}

interface SwitchProps {
  on: boolean;
  label: string;
  onChange(on: boolean): unknown;
  children?: ComponentChildren;
}

export function Switch({ on, label, onChange, children }: SwitchProps): VNode {
  return (
    <button
      type="button"
      role="switch"
      class="switch"
      aria-checked={on}
      data-repeats={label}
      aria-label={label}
      onClick={() => onChange(!on)}
    >
      <span class="track" />
      {children}
    </button>
  );
}
