import type { ReactNode } from "react";
import type { Progress } from "../../types/api/results.ts";

/** Progress counts scanned rows, so it cannot tell how long the work before and after the scans will take. */
export function ProgressBar({ label, progress }: { label: string; progress: Progress | undefined }): ReactNode {
  const fraction = progress?.fraction ?? 0;
  return (
    <progress className="progress-bar" aria-label={label} value={fraction > 0 && fraction < 1 ? fraction : undefined} />
  );
}
