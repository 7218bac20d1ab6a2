/// <reference lib="dom" />
/// <reference lib="dom.iterable" />
import { render } from "preact";
import { App } from "./shell/app.tsx";
import { restoreTheme } from "./shell/theme.ts";
import { keepInStep } from "./state/connection.ts";
import { guardDrafts } from "./state/draft.ts";
import { keepFilter } from "./state/journal.ts";
import { watchOpen } from "./state/open.ts";

restoreTheme();
guardDrafts();
keepFilter();
watchOpen();
keepInStep();
render(<App />, document.getElementById("app")!);
