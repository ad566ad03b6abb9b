import { type ReactNode, useEffect, useState } from "react";
import { countOf } from "../../types/counts.ts";
import { useActiveTab, useWorkbench } from "../store/context.ts";
import { nullMarkerOf, withNullMarker } from "../store/files/null-marker.ts";
import { withoutLimit } from "../store/files/preview.ts";
import type { FinishedRun } from "../store/state.ts";

/** Under a preview, which may pass for the whole file, and whose numbers may have been taken for text. */
export function PreviewNote({ run: { source, result } }: { run: FinishedRun }): ReactNode {
  const workbench = useWorkbench();
  const isUnedited = useActiveTab(({ text }) => text === source.text);
  const whole = withoutLimit(source, result.rowCount);
  const [marker, setMarker] = useState<string>();
  useEffect(() => void nullMarkerOf(source, result).then(setMarker, () => undefined), [source, result]);
  if (!isUnedited || !(whole || marker)) return null;
  const rerun = (text: string): void => {
    workbench.tabs.edit({ text });
    void workbench.run("all");
  };
  return (
    <div className="preview-note" role="group" aria-label="Preview">
      {whole && (
        <p>
          A preview: sorts, charts and exports cover these {countOf(result.rowCount, "row")}.{" "}
          <button className="link" onClick={() => rerun(whole)}>
            Show all rows
          </button>
        </p>
      )}
      {marker && (
        <p>
          “{marker}” makes numbers text.{" "}
          <button className="link" onClick={() => rerun(withNullMarker(source.text, marker))}>
            Read it as NULL
          </button>
        </p>
      )}
    </div>
  );
}
