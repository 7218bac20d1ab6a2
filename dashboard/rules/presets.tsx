import type { VNode } from "preact";
import { useMemo } from "preact/hooks";
import type { Preset } from "../../src/base/api.ts";
import { presetRuleNames, withPreset } from "../config/edits.ts";
import type { WrittenRule } from "../config/outline.ts";
import { Icon } from "../parts/icon.tsx";
import { PageHead } from "../parts/page_head.tsx";
import { quickEdit } from "../state/changes.ts";
import { presets } from "../state/proxy.ts";

export function Presets({ globalRules }: { globalRules: WrittenRule[] }): VNode {
  const present = globalRules.map(({ value }) => value.name);
  return (
    <section class="presets" aria-label="Presets">
      <PageHead title="Presets" about="One click adds a preset's rules to every request. Another takes them out." />
      <div class="preset-list">
        {presets.value?.presets.map((preset) => <PresetButton key={preset.name} preset={preset} present={present} />)}
      </div>
    </section>
  );
}

function PresetButton({ preset: { name, description, yaml }, present }: { preset: Preset; present: unknown[] }): VNode {
  const isOn = useMemo(() => presetRuleNames(yaml), [yaml]).every((rule) => present.includes(rule));
  return (
    <button
      type="button"
      class="card preset"
      aria-pressed={isOn}
      onClick={() => quickEdit(`${name} ${isOn ? "removed" : "added"}`, (text) => withPreset(text, yaml, !isOn))}
    >
      <b>{name}</b>
      <Icon name={isOn ? "check" : "plus"} />
      <span>{description}</span>
    </button>
  );
}
