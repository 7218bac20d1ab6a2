// The page follows the system's theme until the user picks the other one.
const KEY = "chaos-edge-theme";
const { style } = document.documentElement;

export function restoreTheme(): void {
  try {
    style.colorScheme = localStorage.getItem(KEY) ?? "";
  } catch {
    // Storage is blocked, so nothing was saved.
  }
}

export function flipTheme(): void {
  const opposite = matchMedia("(prefers-color-scheme: dark)").matches ? "light" : "dark";
  style.colorScheme = style.colorScheme === opposite ? "" : opposite;
  try {
    localStorage.setItem(KEY, style.colorScheme);
  } catch {
    // The choice then lasts until the page closes.
  }
}
