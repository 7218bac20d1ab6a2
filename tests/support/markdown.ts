import { readdirSync, readFileSync } from "node:fs";
import { ROOT } from "./processes.ts";

export const PAGES = [
  "README.md",
  ...readdirSync(`${ROOT}docs`).filter((name) => name.endsWith(".md")).map((name) => `docs/${name}`),
];

export const read = (path) => readFileSync(ROOT + path, "utf8");

/** A page's fenced blocks in one language. */
export function blocks(page, language) {
  return [...read(page).matchAll(new RegExp(`^\`\`\`${language}\\n([^]*?)^\`\`\``, "gm"))].map((match) => match[1]);
}

/** A page's shell commands, without their comments. */
export function commands(page) {
  return blocks(page, "sh").flatMap((block) => block.replaceAll("\\\n", "").trim().split("\n")).map((line) =>
    line.replace(/\s+#.*/, "")
  );
}
