/** Keeps the keyboard's place when the control that has it is moved, drawn anew or taken away. */
export function keepFocus(root: HTMLElement): void {
  // A dialog has a place of its own, and the page's waits behind it.
  const last: { page?: HTMLElement; dialog?: HTMLElement } = {};
  const openDialog = (): HTMLElement | null => root.querySelector("dialog[open]");
  const note = (control?: HTMLElement): void => void (last[openDialog() ? "dialog" : "page"] = control);
  const isLost = (): boolean => document.activeElement === document.body;
  root.addEventListener("focusin", ({ target }) => note(target as HTMLElement));
  // A click on nothing takes the focus away on purpose.
  root.addEventListener("pointerdown", ({ target }) => (target as Element).closest("button") || note());
  new MutationObserver(() => {
    if (!isLost()) return;
    const dialog = openDialog();
    const control = dialog ? last.dialog : last.page;
    if (!control) return;
    const label = control.getAttribute("aria-label");
    const twin = label && (dialog ?? root).querySelector<HTMLElement>(`[aria-label="${CSS.escape(label)}"]`);
    for (const heir of [control, twin, dialog ?? root.querySelector("main")]) {
      if (heir && isLost()) heir.focus({ preventScroll: true });
    }
  }).observe(root, { childList: true, subtree: true });
}
