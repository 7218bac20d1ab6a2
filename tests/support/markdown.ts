import { readdirSync, readFileSync, statSync } from "node:fs";
import { ROOT } from "./processes.ts";

const pagesIn = (folder) =>
  readdirSync(ROOT + folder).filter((name) => name.endsWith(".md")).map((name) => `${folder}/${name}`);

export const GUIDES = pagesIn("docs/guides");
export const PAGES = ["README.md", ...pagesIn("docs"), ...GUIDES];

export const read = (path) => readFileSync(ROOT + path, "utf8");

/** The files of a guide's example, as paths within its folder. */
export function exampleFiles(name) {
  const folder = `${ROOT}docs/examples/${name}`;
  return readdirSync(folder, { recursive: true }).filter((file) => statSync(`${folder}/${file}`).isFile());
}

export function fences(markdown) {
  return [...markdown.matchAll(/^```(\w*)\n([^]*?)^```/gm)].map(([, language, text]) => ({ language, text }));
}

/** A page's fenced blocks in one language. `yaml` is for the proxy's configs, and `yml` for other programs'. */
export function blocks(page, language) {
  return fences(read(page)).filter((block) => block.language === language).map(({ text }) => text);
}

/** A page's shell commands, without their comments. */
export function commands(page) {
  return blocks(page, "sh").flatMap((block) => block.replaceAll("\\\n", "").trim().split("\n")).map((line) =>
    line.replace(/\s+#.*/, "")
  );
}
