import { CircleAlert, X } from "lucide-react";
import { type ReactNode, useEffect } from "react";
import { useStore } from "zustand";
import { useWorkbench } from "../store/context.ts";
import { IconButton } from "../widgets/IconButton.tsx";
import { ProgressBar } from "./ProgressBar.tsx";

const MESSAGE_MS = 6000;

/** Floats over the output, whichever tab that shows. An error stays until it is dismissed. */
export function ActivityList(): ReactNode {
  const { activities } = useWorkbench();
  const { running, message } = useStore(activities.store);
  useEffect(() => {
    if (!message || message.isError) return undefined;
    const timer = setTimeout(() => activities.notify(undefined), MESSAGE_MS);
    return () => clearTimeout(timer);
  }, [activities, message]);
  return (
    <div className="activities">
      {[...running].map(([id, { title, progress, cancel }]) => (
        <div key={id} role="group" aria-label={title} className="activity running">
          <span>{title}…</span>
          <ProgressBar label={title} progress={progress} />
          <button className="link" onClick={cancel}>
            Cancel
          </button>
        </div>
      ))}
      <div role="status" aria-label="Latest action">
        {message && (
          <div className="activity" role={message.isError ? "alert" : undefined}>
            {message.isError && <CircleAlert size={15} className="failure" />}
            <span>
              {message.title} {message.detail}
            </span>
            <IconButton label="Dismiss" icon={X} onClick={() => activities.notify(undefined)} />
          </div>
        )}
      </div>
    </div>
  );
}
