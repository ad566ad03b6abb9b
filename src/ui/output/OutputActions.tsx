import { Columns2, FolderOpen, Maximize2, Minimize2, Rows2, Save } from "lucide-react";
import { type ReactNode, useRef } from "react";
import { download } from "../download.ts";
import { useActiveTab, useWorkbench, useWorkbenchState } from "../store/context.ts";
import { hasSource } from "../store/state.ts";
import { IconButton } from "../widgets/IconButton.tsx";

export function OutputActions(): ReactNode {
  const workbench = useWorkbench();
  const { isBeside, isMaximised } = useWorkbenchState((state) => state.layout);
  const canSave = useActiveTab(({ run }) => hasSource(run) && run.report !== "none");
  const picker = useRef<HTMLInputElement>(null);
  const save = async (): Promise<void> => {
    const { title } = workbench.tabs.active;
    const file = await workbench.runs.saveReport();
    if (file) download(`${title}.x128.json`, file);
  };
  return (
    <div className="output-actions">
      <IconButton label="Save report" icon={Save} disabled={!canSave} onClick={() => void save()} />
      <IconButton label="Open report" icon={FolderOpen} onClick={() => picker.current!.click()} />
      <input
        ref={picker}
        type="file"
        accept=".json"
        hidden
        onChange={({ currentTarget: input }) => {
          for (const file of input.files!) void workbench.runs.openReport(file.name, file);
          input.value = "";
        }}
      />
      <IconButton
        label={isBeside ? "Put the output below the editor" : "Put the output beside the editor"}
        icon={isBeside ? Rows2 : Columns2}
        onClick={() => workbench.setLayout({ isBeside: !isBeside, isMaximised: false })}
      />
      <IconButton
        label={isMaximised ? "Show the editor" : "Maximise the output"}
        icon={isMaximised ? Minimize2 : Maximize2}
        onClick={() => workbench.setLayout({ isBeside, isMaximised: !isMaximised })}
      />
    </div>
  );
}
