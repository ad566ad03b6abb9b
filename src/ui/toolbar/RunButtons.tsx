import { Play } from "lucide-react";
import type { ReactNode } from "react";
import { ariaKeys, keysLabel, RUN_ALL_KEYS, RUN_KEYS } from "../commands/keys.ts";
import { useActiveTab, useWorkbench } from "../store/context.ts";
import { partToRun } from "../store/tabs/statements.ts";

const LABELS = { all: "Run", selection: "Run selection", statement: "Run statement" };

export function RunButtons(): ReactNode {
  const workbench = useWorkbench();
  const part = useActiveTab((tab) => partToRun(tab).kind);
  return (
    <>
      {part !== "all" && (
        <button
          className="button"
          title={keysLabel(RUN_ALL_KEYS)}
          aria-keyshortcuts={ariaKeys(RUN_ALL_KEYS)}
          onClick={() => void workbench.run("all")}
        >
          Run all
        </button>
      )}
      <button className="button primary" aria-keyshortcuts={ariaKeys(RUN_KEYS)} onClick={() => void workbench.run()}>
        <Play size={12} fill="currentColor" />
        {LABELS[part]}
        <kbd aria-hidden>{keysLabel(RUN_KEYS)}</kbd>
      </button>
    </>
  );
}
