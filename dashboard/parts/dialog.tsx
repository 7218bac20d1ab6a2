import type { ComponentChildren, VNode } from "preact";
import { useEffect, useId, useLayoutEffect, useRef, useState } from "preact/hooks";
import { Button } from "./button.tsx";

interface Props {
  title: string;
  /** Whether closing it would lose what the user has entered. Then Esc and the cross ask first. */
  isFilled?: boolean;
  onClose(): void;
  onSubmit(): unknown;
  footer: ComponentChildren;
  children: ComponentChildren;
}

/** A modal form, open for as long as it is rendered. */
export function Dialog({ title, isFilled, onClose, onSubmit, footer, children }: Props): VNode {
  const dialog = useRef<HTMLDialogElement>(null);
  const [isAsking, setAsking] = useState(false);
  const id = useId();
  useLayoutEffect(() => {
    const element = dialog.current!;
    element.showModal();
    // Closing hands the focus back to what opened it; removal alone would not.
    return () => element.close();
  }, []);
  useEffect(() => {
    if (!isFilled) return;
    const warn = (event: Event): void => event.preventDefault();
    addEventListener("beforeunload", warn);
    return () => removeEventListener("beforeunload", warn);
  }, [isFilled]);
  const leave = (): void => isFilled ? setAsking(true) : onClose();
  return (
    <dialog
      ref={dialog}
      aria-labelledby={id}
      tabIndex={-1}
      onCancel={(event) => {
        event.preventDefault();
        leave();
      }}
      // A browser closes it on a second Esc, whatever the page says.
      onClose={({ currentTarget }) => currentTarget.isConnected && currentTarget.showModal()}
    >
      <form
        noValidate
        onInput={() => setAsking(false)}
        onSubmit={(event) => {
          event.preventDefault();
          onSubmit();
        }}
      >
        <div class="dialog-head">
          <h2 id={id}>{title}</h2>
          <Button icon="close" label="Close" look="quiet" onClick={leave} />
        </div>
        {isAsking && (
          <div class="note warn actions" role="alert">
            <p class="grow">Close this, and lose what you have entered?</p>
            <Button onClick={() => setAsking(false)}>Keep it open</Button>
            <Button onClick={onClose}>Close anyway</Button>
          </div>
        )}
        <div class="dialog-body">{children}</div>
        <div class="dialog-foot">{footer}</div>
      </form>
    </dialog>
  );
}
