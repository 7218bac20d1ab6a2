import fs from "node:fs";
import Module from "node:module";
import process from "node:process";
import { shared } from "../shared.ts";

export function declares(source: string, name: string): boolean {
  return new RegExp(`^(export default )?(async function|function|class) ${name}\\b`, "m").test(source);
}

/**
 * Hands `replace` the named top-level functions and classes of an ES module once it has run, and puts what that returns in
 * their place. The module is the one whose path matches and which declares the first name. The rest are `undefined` if it
 * lacks them. Code is only added at its end, so its lines stay where they are.
 */
export function onEsModule<Bindings>(
  path: RegExp,
  names: (keyof Bindings & string)[],
  replace: (bindings: Bindings) => Partial<Bindings> | void,
): void {
  const key = `module.${names[0]}`;
  shared(key, () => replace);
  const bindings = names.map((name) => `${name}: typeof ${name} === "function" ? ${name} : undefined`);
  const addition = `
    import chaosEdgeShelf from "node:os";
    const chaosEdgeNew = chaosEdgeShelf[Symbol.for("chaos-edge.${key}")]({ ${bindings.join(", ")} }) ?? {};
    ${names.map((name) => `if (chaosEdgeNew.${name}) ${name} = chaosEdgeNew.${name};`).join("\n")}`;
  const isCandidate = (file: unknown) => path.test(String(file).replaceAll("\\", "/"));
  const edit = (source: string | Uint8Array) => {
    const text = typeof source === "string" ? source : new TextDecoder().decode(source);
    return declares(text, names[0]) && !text.includes("chaosEdgeShelf") ? text + addition : undefined;
  };

  // Node 20 has only hooks that cost a thread. Its loader reads files the first way, and vitest's `vm` pools both.
  const [{ readFile }, { readFileSync }] = [fs.promises, fs];
  fs.promises.readFile = ((file: string, options: BufferEncoding) => {
    const reading = readFile(file, options);
    return isCandidate(file) ? reading.then((source) => edit(source) ?? source) : reading;
  }) as typeof readFile;
  if (process.execArgv.includes("--experimental-vm-modules")) {
    fs.readFileSync = ((file: string, options: BufferEncoding) => {
      const source = readFileSync(file, options);
      return isCandidate(file) && edit(source) || source;
    }) as typeof readFileSync;
    Module.syncBuiltinESMExports();
  }

  const hooks: { deregister(): void } | undefined = Module.registerHooks?.({
    load(url, context, next) {
      const loaded = next(url, context);
      const source = isCandidate(url) && loaded.source && edit(loaded.source as string | Uint8Array);
      if (!source) return loaded;
      // With any hook in place, Node loads CommonJS by another path.
      queueMicrotask(() => hooks!.deregister());
      return { ...loaded, source };
    },
  });
}
