/// <reference lib="dom" />
/// <reference lib="dom.iterable" />
import { render } from "preact";
import { App } from "./shell/app.tsx";
import { ignoreRepeatedPresses } from "./shell/clicks.ts";
import { keepFocus } from "./shell/focus.ts";
import { restoreTheme } from "./shell/theme.ts";
import { expireErrors } from "./shell/toast.tsx";
import { keepInStep } from "./state/connection.ts";
import { guardDrafts } from "./state/draft.ts";
import { followFile } from "./state/file.ts";
import { keepFilter } from "./state/journal.ts";
import { watchForLosses } from "./state/lost.ts";
import { watchOpen } from "./state/open.ts";
import { rememberLanes } from "./state/seen_lanes.ts";

const root = document.getElementById("app")!;

restoreTheme();
ignoreRepeatedPresses();
keepFocus(root);
guardDrafts();
keepFilter();
watchOpen();
keepInStep();
followFile();
watchForLosses();
rememberLanes();
expireErrors();
render(<App />, root);
