import { TriangleAlert, X } from "lucide-react";
import type { ReactNode } from "react";
import { useActiveTab, useWorkbench } from "../store/context.ts";
import { IconButton } from "../widgets/IconButton.tsx";

export function TabNotice(): ReactNode {
  const { tabs } = useWorkbench();
  const notice = useActiveTab((tab) => tab.notice);
  if (!notice) return null;
  return (
    <div className="editor-banner warning">
      <TriangleAlert size={15} />
      <p role="alert">{notice}</p>
      <IconButton
        label="Dismiss"
        icon={X}
        onClick={() => {
          tabs.notify(undefined);
          tabs.focus();
        }}
      />
    </div>
  );
}
