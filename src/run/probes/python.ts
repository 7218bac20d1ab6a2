import { delimiter, join } from "node:path";
import type { Language } from "./language.ts";

export const python: Language = ({ folder }, env) => ({
  PYTHONPATH: [join(folder, "python"), env.PYTHONPATH].filter(Boolean).join(delimiter),
});
