import type { ReactNode } from "react";
import { changedSettings, type EngineStatus } from "../../types/api/results.ts";
import { formatBytes } from "../format.ts";
import { useWorkbench } from "../store/context.ts";

export function ChangedSettings({ engine }: { engine: EngineStatus }): ReactNode {
  const workbench = useWorkbench();
  const changed = changedSettings(engine);
  const { settings } = engine;
  if (changed.length === 0) return null;
  const text = changed
    .map((name) => `${name} = ${name === "memory_limit" ? formatBytes(settings[name]) : settings[name]}`)
    .join(", ");
  return (
    <span className="changed-settings" role="group" aria-label="Changed settings">
      <code title={text}>{text}</code>
      <button className="link" onClick={() => void workbench.configure(changed.map((name) => `RESET ${name}`))}>
        Reset
      </button>
    </span>
  );
}
