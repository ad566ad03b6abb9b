import { ArchiveRestore, Plus, WandSparkles, X } from "lucide-react";
import { useEffect, useRef, useState, type KeyboardEvent, type ReactNode } from "react";
import { FORMAT_KEYS, keysLabel } from "../commands/keys.ts";
import { useActiveTab, useWorkbench, useWorkbenchState } from "../store/context.ts";
import { type EditorTab, LANGUAGE_NAMES } from "../store/state.ts";
import { IconButton } from "../widgets/IconButton.tsx";
import { Menu } from "../widgets/Menu.tsx";
import { type Option, Picker, pickerOptions } from "../widgets/Picker.tsx";
import { tabAfterKey } from "../widgets/Tabs.tsx";
import { formatTab } from "./format-tab.ts";

export const EDITOR_PANEL_ID = "editor-panel";

export function TabBar(): ReactNode {
  const workbench = useWorkbench();
  const tabs = useWorkbenchState((state) => state.tabs);
  return (
    <div className="tab-bar editor-tabs">
      <div role="tablist" aria-label="Queries">
        {tabs.map((tab) => (
          <Tab key={tab.id} tab={tab} />
        ))}
      </div>
      <button className="icon-button" aria-label="New tab" title="New tab" onClick={() => workbench.tabs.add()}>
        <Plus size={15} />
      </button>
      <ClosedTabs />
      <Pickers />
    </div>
  );
}

function focusTab(id: number): void {
  document.getElementById(`tab-${id}`)?.focus();
}

function takeFocus(input: HTMLInputElement | null): void {
  input?.focus();
  input?.select();
}

function Tab({ tab: { id, title, run } }: { tab: EditorTab }): ReactNode {
  const workbench = useWorkbench();
  const isActive = useWorkbenchState((state) => state.activeId === id);
  const [isRenaming, setRenaming] = useState(false);
  const element = useRef<HTMLDivElement>(null);
  useEffect(() => {
    if (!isActive) return undefined;
    // The list narrows with the window, and when a language has more pickers. An observer also calls once at the start.
    const tab = element.current!;
    const observer = new ResizeObserver(() => tab.scrollIntoView({ block: "nearest", inline: "nearest" }));
    observer.observe(tab.parentElement!);
    return () => observer.disconnect();
  }, [isActive]);

  const onKeyDown = ({ key }: KeyboardEvent): void => {
    const ids = workbench.state.tabs.map((tab) => tab.id);
    const next = tabAfterKey(ids, id, key);
    if (key === "F2") return setRenaming(true);
    if (key === "Delete" || key === "Backspace") workbench.closeTab(id);
    else if (next === undefined) return;
    else workbench.tabs.activate(next);
    focusTab(workbench.state.activeId);
  };
  return (
    <div ref={element} role="presentation" className="editor-tab" data-renaming={isRenaming} data-status={run.status}>
      <button
        id={`tab-${id}`}
        role="tab"
        aria-selected={isActive}
        aria-controls={EDITOR_PANEL_ID}
        aria-keyshortcuts="F2 Delete"
        tabIndex={isActive ? 0 : -1}
        title={`${title}\nDouble-click or press F2 to rename`}
        onClick={({ detail }) => {
          workbench.tabs.activate(id);
          if (detail === 1) workbench.tabs.focus();
        }}
        onDoubleClick={() => setRenaming(true)}
        onAuxClick={({ button }) => button === 1 && workbench.closeTab(id)}
        onKeyDown={onKeyDown}
      >
        {title}
      </button>
      {/* For the mouse. A tab list may hold only tabs, and the keyboard has Delete. */}
      <button aria-hidden tabIndex={-1} className="icon-button" title="Close" onClick={() => workbench.closeTab(id)}>
        <X size={13} />
      </button>
      {isRenaming && (
        <input
          ref={takeFocus}
          aria-label="Tab name"
          defaultValue={title}
          onBlur={({ target }) => {
            workbench.tabs.rename(id, target.value);
            setRenaming(false);
          }}
          onKeyDown={(event) => {
            if (event.key === "Escape") event.currentTarget.value = title;
            else if (event.key !== "Enter") return;
            event.preventDefault();
            focusTab(id);
          }}
        />
      )}
    </div>
  );
}

function ClosedTabs(): ReactNode {
  const workbench = useWorkbench();
  const closed = useWorkbenchState((state) => state.closed);
  if (closed.length === 0) return null;
  const items = closed.map(({ id, title, text }) => ({
    title,
    summary: text.trim().slice(0, 120),
    choose: () => workbench.tabs.reopen(id),
  }));
  return (
    <Menu label="Reopen a closed tab" className="icon-button" groups={[{ title: "Closed tabs", items }]}>
      <ArchiveRestore size={15} />
    </Menu>
  );
}

function Pickers(): ReactNode {
  const { tabs } = useWorkbench();
  const language = useActiveTab((tab) => tab.language);
  const table = useActiveTab((tab) => tab.table);
  const catalog = useWorkbenchState((state) => state.catalog);
  // A table that is gone, as after a reload, stays chosen: the error then names it.
  const names = new Set([...catalog.map(({ name }) => name), ...(table === undefined ? [] : [table])]);
  const tables: Option<string | undefined>[] = [
    [undefined, "On its own"],
    ...Array.from(names, (name) => [name, `Over ${name}`] as const),
  ];
  return (
    <div className="pickers">
      {language === "sql" && (
        <IconButton
          label="Format"
          title={`Format (${keysLabel(FORMAT_KEYS)})`}
          icon={WandSparkles}
          onClick={() => void formatTab(tabs)}
        />
      )}
      {language === "dsl" && (
        <Picker label="Table" options={tables} value={table} onPick={(name) => tabs.edit({ table: name })} />
      )}
      <Picker
        label="Language"
        options={pickerOptions(LANGUAGE_NAMES)}
        value={language}
        onPick={(id) => tabs.edit({ language: id })}
      />
    </div>
  );
}
