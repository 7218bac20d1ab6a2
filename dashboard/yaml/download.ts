import { download } from "../parts/export.ts";
import { shownText } from "../state/draft.ts";
import { lane } from "../state/place.ts";

export function downloadConfig(): void {
  download(`${lane.value || "chaos"}.yaml`, new Blob([shownText.value], { type: "application/yaml" }));
}
