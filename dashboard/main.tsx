/// <reference lib="dom" />
/// <reference lib="dom.iterable" />
import { render } from "preact";
import { App } from "./shell/app.tsx";
import { restoreTheme } from "./shell/theme.ts";
import { keepInStep } from "./state/connection.ts";
import { guardDrafts } from "./state/draft.ts";

restoreTheme();
guardDrafts();
keepInStep();
render(<App />, document.getElementById("app")!);
