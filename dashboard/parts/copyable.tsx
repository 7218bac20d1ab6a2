import type { VNode } from "preact";
import { Button } from "./button.tsx";
import { copy } from "./export.ts";

/** A command or an address, with a button that copies it. */
export function Copyable({ text, what }: { text: string; what: string }): VNode {
  return (
    <div class="command">
      <code>{text}</code>
      <Button icon="copy" label={`Copy ${what}`} look="quiet" onClick={() => copy(text, what)} />
    </div>
  );
}
