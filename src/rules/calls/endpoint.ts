export * from "../../base/shared/path_segments.ts";
