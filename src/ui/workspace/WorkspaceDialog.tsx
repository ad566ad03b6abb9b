import { type ReactNode, useEffect, useState } from "react";
import { useStore } from "zustand";
import { countOf } from "../../types/counts.ts";
import { formatBytes } from "../format.ts";
import { useWorkbenchState } from "../store/context.ts";
import { Dialog } from "../widgets/Dialog.tsx";
import { pickArchive } from "./commands.ts";
import { useWorkspace } from "./context.ts";
import type { Question } from "./workspace.ts";

const TITLES = { overview: "Workspace", erase: "Erase the workspace?", import: "Replace the workspace?" };

function contentsOf(objects: readonly { readonly kind: string }[]): string {
  const [tables, views] = ["table", "view"].map((kind) => objects.filter((each) => each.kind === kind).length);
  return `${countOf(tables!, "table")} and ${countOf(views!, "view")}`;
}

export function WorkspaceDialog({ question }: { question: Question }): ReactNode {
  const workspace = useWorkspace();
  const catalog = useWorkbenchState((state) => state.catalog);
  const isSaved = useStore(workspace.store, ({ status }) => status === "saved");
  const loss = isSaved
    ? `Your ${contentsOf(catalog)}`
    : "The workspace that could not be opened, and this visit’s tables,";
  return (
    <Dialog
      key={question.kind}
      label={TITLES[question.kind]}
      className="workspace"
      onClose={() => workspace.ask(undefined)}
    >
      <h2>{TITLES[question.kind]}</h2>
      {question.kind === "import" ? (
        <>
          <p>
            <strong>{question.name}</strong> holds {contentsOf(question.archive.objects)}, and{" "}
            {countOf(question.notes.tabs.length, "tab")}. Its tabs and history join yours, and no query runs.
          </p>
          <p>{loss} will be deleted, with all other definitions, the settings and the files that COPY wrote.</p>
          <Choice label="Replace" confirm={() => workspace.import(question)} />
        </>
      ) : question.kind === "erase" ? (
        <>
          <p>{loss} will be deleted, with all other definitions, the settings and the files that COPY wrote.</p>
          <p>Your tabs, your history and the files that you have added stay.</p>
          <Choice label="Erase" confirm={() => workspace.erase()} />
        </>
      ) : (
        <Overview isSaved={isSaved} />
      )}
    </Dialog>
  );
}

function Choice({ label, confirm }: { label: string; confirm: () => Promise<void> }): ReactNode {
  const workspace = useWorkspace();
  return (
    <footer>
      <button className="button" onClick={() => void workspace.export()}>
        Export mine first
      </button>
      <button className="button aside" onClick={({ currentTarget }) => currentTarget.closest("dialog")!.close()}>
        Cancel
      </button>
      <button className="button danger" onClick={() => void confirm()}>
        {label}
      </button>
    </footer>
  );
}

function Overview({ isSaved }: { isSaved: boolean }): ReactNode {
  const workspace = useWorkspace();
  return (
    <>
      <p>
        {isSaved
          ? "Tables, views, settings, tabs and history are saved in this browser as they change, and all its windows share them."
          : `${workspace.store.getState().problem!.message} Only tabs and history are saved.`}{" "}
        The files that you add stay where they are.
      </p>
      {isSaved && <Storage />}
      <footer>
        <button
          className="button"
          onClick={() => {
            workspace.ask(undefined);
            void workspace.export();
          }}
        >
          Export
        </button>
        <button className="button" onClick={() => pickArchive(workspace)}>
          Import…
        </button>
        <button className="button aside" onClick={() => workspace.ask({ kind: "erase" })}>
          Erase…
        </button>
      </footer>
    </>
  );
}

function Storage(): ReactNode {
  const [estimate, setEstimate] = useState<StorageEstimate>();
  const [keeping, setKeeping] = useState<"kept" | "unasked" | "refused">();
  useEffect(() => {
    void navigator.storage.estimate().then(setEstimate);
    void navigator.storage.persisted().then((isKept) => setKeeping(isKept ? "kept" : "unasked"));
  }, []);
  const ask = async (): Promise<void> => setKeeping((await navigator.storage.persist()) ? "kept" : "refused");
  return (
    <p className="storage" aria-live="polite">
      {estimate &&
        `This site uses ${formatBytes(estimate.usage!)} of the ${formatBytes(estimate.quota!)} that it may. `}
      {keeping === "kept" && "The browser keeps it until you clear the site’s data."}
      {keeping === "refused" &&
        "The browser may clear it when the disk is full, and has declined to keep it. Export a copy."}
      {keeping === "unasked" && (
        <>
          The browser may clear it when the disk is full.{" "}
          <button className="link" onClick={() => void ask()}>
            Ask it not to
          </button>
        </>
      )}
    </p>
  );
}
