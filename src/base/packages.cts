// The packages that most runs never need, each loaded at its first use. Together they would add a sixth to start-up.
// This file is CommonJS because their callers cannot wait, and a bundler follows only a plain `require`.
function once<Package>(load: () => Package): () => Package {
  let loaded: Package | undefined;
  return () => loaded ??= load();
}

export = {
  acorn: once<typeof import("acorn")>(() => require("acorn")),
  graphql: once<Pick<typeof import("graphql"), "parse">>(() => require("graphql/language/parser.js")),
  iconv: once<typeof import("iconv-lite")>(() => require("iconv-lite")),
  jsonc: once<typeof import("jsonc-parser")>(() => require("jsonc-parser")),
  re2: once<typeof import("re2js")>(() => require("re2js")),
};
