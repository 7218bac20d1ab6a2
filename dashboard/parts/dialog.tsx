import type { ComponentChildren, VNode } from "preact";
import { useId, useLayoutEffect, useRef } from "preact/hooks";
import { Button } from "./button.tsx";

interface Props {
  title: string;
  onClose(): void;
  onSubmit(): unknown;
  footer: ComponentChildren;
  children: ComponentChildren;
}

/** A modal form, open for as long as it is rendered. */
export function Dialog({ title, onClose, onSubmit, footer, children }: Props): VNode {
  const dialog = useRef<HTMLDialogElement>(null);
  const id = useId();
  useLayoutEffect(() => {
    const element = dialog.current!;
    element.showModal();
    // Closing hands the focus back to what opened it; removal alone would not.
    return () => element.close();
  }, []);
  return (
    <dialog ref={dialog} aria-labelledby={id} onCancel={onClose}>
      <form
        noValidate
        onSubmit={(event) => {
          event.preventDefault();
          onSubmit();
        }}
      >
        <div class="dialog-head">
          <h2 id={id}>{title}</h2>
          <Button icon="close" label="Close" look="quiet" onClick={onClose} />
        </div>
        <div class="dialog-body">{children}</div>
        <div class="dialog-foot">{footer}</div>
      </form>
    </dialog>
  );
}
