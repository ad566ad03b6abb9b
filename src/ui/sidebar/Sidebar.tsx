import { FilePlus2, FolderPlus, Upload } from "lucide-react";
import { lazy, type ReactNode, Suspense, useEffect, useRef } from "react";
import { useStore } from "zustand";
import { useWorkbench, useWorkbenchState } from "../store/context.ts";
import { fromInput, type Picked } from "../store/files/picked.ts";
import { IconButton } from "../widgets/IconButton.tsx";
import { type Explorer, explorerOf } from "./explorer.ts";
import { TreeView } from "./TreeView.tsx";
import "./sidebar.css";

const Inspector = lazy(async () => ({ default: (await import("../inspector/Inspector.tsx")).Inspector }));

export function Sidebar({ hidden }: { hidden: boolean }): ReactNode {
  const workbench = useWorkbench();
  const explorer = explorerOf(workbench);
  const search = useStore(explorer.tree.store, (state) => state.search);
  const inspected = useStore(explorer.inspected);
  const isListed = useWorkbenchState(({ catalog }) =>
    catalog.some(({ kind, attached }) => kind === "file" || attached),
  );
  const isGiven = useStore(
    workbench.files.store,
    ({ added, missing, opening }) => added.length + missing.length + opening.length > 0,
  );
  const list = useRef<HTMLDivElement>(null);
  useEffect(() => {
    // Coming back from the program that writes them.
    const catchUp = (): void => void workbench.files.reloadChanged();
    addEventListener("focus", catchUp);
    return () => removeEventListener("focus", catchUp);
  }, [workbench]);
  return (
    <aside className="explorer" aria-label="Data" hidden={hidden}>
      <div className="explorer-bar">
        <input
          type="search"
          aria-label="Search files, tables and columns"
          placeholder="Search"
          value={search}
          onChange={({ currentTarget }) => explorer.tree.search(currentTarget.value)}
          onKeyDown={({ key }) => key === "ArrowDown" && list.current!.focus()}
        />
        <IconButton label="Choose files" icon={FilePlus2} onClick={() => void explorer.pick("file")} />
        <IconButton label="Choose a folder" icon={FolderPlus} onClick={() => void explorer.pick("folder")} />
        <FileInput kind="file" explorer={explorer} />
        <FileInput kind="folder" explorer={explorer} />
      </div>
      {!isListed && !isGiven && !search && <Welcome explorer={explorer} />}
      <TreeView explorer={explorer} ref={list} />
      <Suspense>
        {inspected !== undefined && (
          <Inspector name={inspected} onChoose={(name) => explorer.inspected.setState(name)} />
        )}
      </Suspense>
    </aside>
  );
}

function Welcome({ explorer }: { explorer: Explorer }): ReactNode {
  return (
    <section className="welcome" aria-label="Getting started">
      <h3>
        <Upload size={15} /> Query your own data
      </h3>
      <p>Drop Parquet, CSV, JSON or Arrow files anywhere on the page, or a whole folder. Nothing is uploaded.</p>
      <div>
        <button className="button" onClick={() => void explorer.pick("file")}>
          Open files
        </button>
        <button className="button" onClick={() => void explorer.pick("folder")}>
          Open a folder
        </button>
      </div>
      <p>No file at hand? Click a table below to see its columns, or run an example.</p>
    </section>
  );
}

function FileInput({ kind, explorer }: { kind: Picked["kind"]; explorer: Explorer }): ReactNode {
  return (
    <input
      ref={(input) => {
        explorer.attachInput(kind, input);
        if (input) input.webkitdirectory = kind === "folder";
      }}
      type="file"
      multiple
      hidden
      aria-label={kind === "file" ? "Add files" : "Add a folder"}
      onChange={({ currentTarget: input }) => {
        void explorer.workbench.files.add(fromInput([...input.files!]));
        // Otherwise picking the same file again, after it has changed, would raise no event.
        input.value = "";
      }}
    />
  );
}
