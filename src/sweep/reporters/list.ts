import type { Report } from "../report_schema.ts";
import { htmlReport } from "./html.ts";
import { junitReport } from "./junit.ts";
import { sarifReport } from "./sarif.ts";
import { summaryReport } from "./summary.ts";

/** By the name of the file that each writes. */
export const REPORTERS: Record<string, (report: Report) => string> = {
  "report.json": (report) => `${JSON.stringify(report, null, 2)}\n`,
  "junit.xml": junitReport,
  "report.sarif": sarifReport,
  "summary.md": summaryReport,
  "index.html": htmlReport,
};
