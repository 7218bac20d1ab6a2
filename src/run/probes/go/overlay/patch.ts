import { dirname } from "node:path/posix";
import { PROBE_FILES } from "../../files.generated.ts";
import { type Hook, HOOKS } from "./hooks.ts";

/** Line directives put the probe's code here, which tells its frames from the library's. */
export const OWN_FOLDER = "/chaos-edge-probe/";

const HEAD = /^package \w+\n+(?:import (?:\([^)]*\)|".*")\n)?/m;

/** The new text of each file that changes, by its path below GOROOT/src. Throws if one does not fit. */
export function patchLibrary(read: (path: string) => string): Map<string, string> {
  const packages = new Set<string>();
  return new Map(
    Object.entries(HOOKS).map(([path, hooks]) => {
      const text = hooks.reduce((text, hook) => withHook(text, hook, path), read(path).replaceAll("\r\n", "\n"));
      if (packages.has(dirname(path))) return [path, text];
      packages.add(dirname(path));
      return [path, withProbe(text, dirname(path))];
    }),
  );
}

function withHook(text: string, [anchor, statement]: Hook, path: string): string {
  const hooked = text.replace(anchor, (found) => `${found} ${statement};`);
  if (hooked === text) throw new Error(`${path} has no place for \`${statement}\``);
  return hooked;
}

function withProbe(text: string, folder: string): string {
  const files = Object.entries(PROBE_FILES).filter(([name]) => dirname(name) === `go/${folder}`);
  const missing = new Set(files.flatMap(([, source]) => importsOf(source)));
  for (const path of importsOf(text)) missing.delete(path);
  const bodies = files.map(([name, source]) => {
    const head = HEAD.exec(source)!;
    const end = head.index + head[0].length;
    return `//line ${OWN_FOLDER}${name}:${source.slice(0, end).split("\n").length}\n${source.slice(end)}`;
  });
  const imports = [...missing].map((path) => `; import ${path}`).join("");
  return [text.replace(/^package \w+/m, `$&${imports}`), ...bodies].join("\n");
}

/** Those with no name of their own, in quotes. */
function importsOf(source: string): string[] {
  return HEAD.exec(source)![0].match(/(?<=^(?:\t|import ))".*"/gm) ?? [];
}
