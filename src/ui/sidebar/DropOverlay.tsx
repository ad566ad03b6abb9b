import { useEffect, useState, type ReactNode } from "react";
import { useWorkbench } from "../store/context.ts";
import { pendingOfDrop } from "../store/files/picked.ts";
import type { Workbench } from "../store/workbench.ts";

/** Any other JSON is data, as is a file that cannot be read, whose entry will say why. */
async function isReport(file: File): Promise<boolean> {
  const start = /\.json$/i.test(file.name) ? await file.slice(0, 64).text().catch(String) : "";
  return /^\s*\{\s*"format"\s*:\s*"x128-report"/.test(start);
}

async function receive(workbench: Workbench, items: readonly DataTransferItem[]): Promise<void> {
  const picks = pendingOfDrop(items);
  const files = items.map((item) => item.getAsFile()!);
  const areReports = await Promise.all(files.map(isReport));
  for (const file of files.filter((_, i) => areReports[i])) void workbench.runs.openReport(file.name, file);
  await workbench.files.accept(picks.filter((_, i) => !areReports[i]));
}

/** Makes the whole window a drop zone for files. */
export function DropOverlay(): ReactNode {
  const workbench = useWorkbench();
  const [dragging, setDragging] = useState(false);
  useEffect(() => {
    const onDrag = (event: DragEvent): void => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      // Otherwise the browser leaves the page to open the file.
      event.preventDefault();
      setDragging(event.type === "dragover" || (event.type === "dragleave" && event.relatedTarget !== null));
      if (event.type !== "drop") return;
      const items = [...event.dataTransfer.items].filter(({ kind }) => kind === "file");
      void receive(workbench, items);
    };
    const listening = new AbortController();
    for (const type of ["dragover", "dragleave", "drop"] as const) {
      addEventListener(type, onDrag, { capture: true, signal: listening.signal });
    }
    return () => listening.abort();
  }, [workbench]);
  return (
    dragging && (
      <div className="drop-overlay">
        <p>
          Drop files to add them<small>Folders too. A saved report opens in a tab.</small>
        </p>
      </div>
    )
  );
}
