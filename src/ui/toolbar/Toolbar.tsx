import { History, Search, Share2 } from "lucide-react";
import { lazy, Suspense, useEffect, useLayoutEffect, useState, type ReactNode } from "react";
import { coreCommands } from "../commands/core.ts";
import { ariaKeys, keysLabel, PALETTE_KEYS } from "../commands/keys.ts";
import { Palette } from "../commands/Palette.tsx";
import { listenForShortcuts } from "../commands/shortcuts.ts";
import { HistoryDialog } from "../history/HistoryDialog.tsx";
import { LessonsButton } from "../lessons/LessonsButton.tsx";
import { useWorkbench } from "../store/context.ts";
import { followTheme } from "./follow-theme.ts";
import { CommandMenu, ExamplesMenu } from "./Menus.tsx";
import { RunButtons } from "./RunButtons.tsx";
import "./toolbar.css";

const ShareDialog = lazy(async () => ({ default: (await import("../share/ShareDialog.tsx")).ShareDialog }));
const DIALOGS = { palette: Palette, history: HistoryDialog, share: ShareDialog };

export function Toolbar(): ReactNode {
  const workbench = useWorkbench();
  const [shown, show] = useState<keyof typeof DIALOGS>();
  useLayoutEffect(() => followTheme(workbench.theme), [workbench]);
  useEffect(() => listenForShortcuts(workbench.commands), [workbench]);
  useEffect(
    () =>
      workbench.commands.add([
        ...coreCommands(workbench),
        { title: "Search the history", group: "Query", icon: History, keys: "Mod+Shift+H", run: () => show("history") },
        { title: "Share a link", group: "Query", icon: Share2, run: () => show("share") },
        { title: "All commands", group: "View", icon: Search, keys: PALETTE_KEYS, run: () => show("palette") },
      ]),
    [workbench],
  );
  const Shown = shown && DIALOGS[shown];
  // A dialog tells of its closing late, when it may have opened another.
  const onClose = (): void => show((now) => (now === shown ? undefined : now));
  return (
    <header className="toolbar">
      <img src="favicon.svg" alt="" width={22} height={22} />
      <h1>X128</h1>
      <button
        className="palette-button"
        aria-haspopup="dialog"
        aria-keyshortcuts={ariaKeys(PALETTE_KEYS)}
        onClick={() => show("palette")}
      >
        <Search size={14} /> Commands <kbd aria-hidden>{keysLabel(PALETTE_KEYS)}</kbd>
      </button>
      <nav aria-label="Tools">
        <ExamplesMenu />
        <LessonsButton />
        <button className="button" aria-haspopup="dialog" onClick={() => show("history")}>
          <History size={15} /> History
        </button>
        <button className="button" aria-haspopup="dialog" onClick={() => show("share")}>
          <Share2 size={15} /> Share
        </button>
        <CommandMenu />
      </nav>
      <RunButtons />
      <Suspense>{Shown && <Shown onClose={onClose} />}</Suspense>
    </header>
  );
}
