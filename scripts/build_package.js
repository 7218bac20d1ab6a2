// Builds dist/, which is what npm installs: no runtime strips types under node_modules. npm runs this on Node 20, which
// is why it is the one source file in plain JavaScript.
import { readFileSync, rmSync } from "node:fs";
import { build } from "esbuild";
import ts from "typescript";

const LIBRARIES = ["src/mod.ts", "src/client.ts"];

/** Makes an ES module of a `.cts` file, with the `require` that the bundle would otherwise lack. */
const lendRequire = {
  name: "lend-require",
  setup({ onLoad }) {
    const line = 'const require = process.getBuiltinModule("node:module").createRequire(import.meta.url);\n';
    onLoad({ filter: /\.cts$/ }, ({ path }) => ({
      contents: line + readFileSync(path, "utf8").replace("export =", "export default"),
      loader: "ts",
    }));
  },
};

rmSync("dist", { recursive: true, force: true });

await build({
  entryPoints: ["src/main.ts", ...LIBRARIES],
  outdir: "dist",
  bundle: true,
  splitting: true,
  format: "esm",
  platform: "node",
  target: "node20",
  packages: "external",
  plugins: [lendRequire],
});

const { diagnostics } = ts.createProgram(LIBRARIES, {
  outDir: "dist/types",
  rootDir: ".",
  declaration: true,
  emitDeclarationOnly: true,
  // `deno check` does the checking, with Deno's own types.
  noCheck: true,
  strict: true,
  allowImportingTsExtensions: true,
  resolveJsonModule: true,
  module: ts.ModuleKind.NodeNext,
  target: ts.ScriptTarget.ESNext,
}).emit();
if (diagnostics.length > 0) {
  throw new Error(diagnostics.map(({ messageText }) => JSON.stringify(messageText)).join("\n"));
}
