/** Two clicks further apart than this are each meant, though a browser counts them as a double click. */
const DOUBLE_CLICK_MS = 250;

/**
 * Makes a double click, or a key that is held down, press a button once. The first press may have put another rule's
 * button under the pointer, or closed a dialog over one. Sending test requests is the one thing worth doing in a burst.
 * Undo and switches are pressed several times over on purpose, so there only the quickest pair is one press.
 */
export function ignoreRepeatedPresses(): void {
  let last: { at: number; repeats?: string } = { at: 0 };
  const ignore = (event: Event): void => {
    if (!(event.target as Element).closest("button:not(.test-request *)")) return;
    event.preventDefault();
    event.stopPropagation();
  };
  addEventListener("click", (event) => {
    const before = last;
    last = { at: event.timeStamp, repeats: (event.target as Element).closest("button")?.dataset.repeats };
    const isMeant = last.repeats && last.repeats === before.repeats && last.at - before.at > DOUBLE_CLICK_MS;
    if (event.detail > 1 && !isMeant) ignore(event);
  }, true);
  addEventListener("keydown", (event) => event.repeat && event.key === "Enter" && ignore(event), true);
}
