Deno.test({
  name: "leaks nothing",
  sanitizeOps: true,
  sanitizeResources: true,
  fn: () => import("./runtime.mjs"),
});
