import type { Language } from "./language.ts";

export const go: Language = () => ({});
