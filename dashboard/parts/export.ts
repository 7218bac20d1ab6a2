// Ways for text to leave the page.
import { attempt, notice } from "../state/notice.ts";

export function copy(text: string, what: string): Promise<void> {
  return attempt(async () => {
    // Plain HTTP beyond loopback has no clipboard API.
    if (navigator.clipboard) await navigator.clipboard.writeText(text);
    else copyByCommand(text);
    notice.value = { text: `Copied ${what}.` };
  });
}

function copyByCommand(text: string): void {
  const fill = (event: ClipboardEvent): void => {
    event.clipboardData?.setData("text/plain", text);
    event.preventDefault();
  };
  document.addEventListener("copy", fill);
  const done = document.execCommand("copy");
  document.removeEventListener("copy", fill);
  if (!done) throw new Error("The browser did not allow copying.");
}

/** Saves what a control route answers. */
export async function downloadAnswer(name: string, answer: Promise<Response>): Promise<void> {
  download(name, await (await answer).blob());
}

export function download(name: string, content: Blob): void {
  const href = URL.createObjectURL(content);
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
