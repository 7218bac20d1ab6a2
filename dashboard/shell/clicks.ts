/**
 * Makes a double click, or a key that is held down, press a button once. The first press may have put another rule's
 * button under the pointer, or closed a dialog over one. Sending test requests is the one thing worth doing in a burst.
 */
export function ignoreRepeatedPresses(): void {
  const ignore = (event: Event): void => {
    if (!(event.target as Element).closest("button:not(.test-request *)")) return;
    event.preventDefault();
    event.stopPropagation();
  };
  addEventListener("click", (event) => event.detail > 1 && ignore(event), true);
  addEventListener("keydown", (event) => event.repeat && event.key === "Enter" && ignore(event), true);
}
