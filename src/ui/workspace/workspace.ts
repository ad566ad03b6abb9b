import { createStore } from "zustand/vanilla";
import {
  type Database,
  eraseWorkspace,
  exportWorkspace,
  open,
  readWorkspace,
  type TransferOptions,
  type WorkspaceArchive,
} from "../../client/index.ts";
import { type Diagnostic, QueryError, toDiagnostic } from "../../types/diagnostic.ts";
import { blobOf, download } from "../download.ts";
import { formatBytes } from "../format.ts";
import type { ActivityOptions } from "../store/activities.ts";
import type { TextStorage } from "../store/tabs/saved-tabs.ts";
import { Workbench } from "../store/workbench.ts";
import { applyNotes, type Notes, notesOf, readNotes } from "./notes.ts";

const FOLDER = "x128-workspace";

/** What the dialog shows. Whatever destroys anything is a question first. */
export type Question =
  | { readonly kind: "overview" | "erase" }
  | { readonly kind: "import"; readonly name: string; readonly archive: WorkspaceArchive; readonly notes: Notes };

interface WorkspaceState {
  readonly status: "opening" | "saved" | "unsaved";
  /** Why the database is only in memory. */
  readonly problem?: Diagnostic;
  readonly question?: Question | undefined;
}

function transferOptions({ signal, onProgress }: ActivityOptions): TransferOptions {
  return { signal, onProgress: (fraction) => onProgress({ fraction, rowsScanned: 0 }) };
}

/** The workbench on its saved database, or on one in memory if that cannot be opened. */
export class Workspace {
  readonly store = createStore<WorkspaceState>(() => ({ status: "opening" }));
  readonly workbench: Workbench;

  constructor(storage: TextStorage) {
    this.workbench = new Workbench(this.open(), storage);
  }

  ask(question: Question | undefined): void {
    this.store.setState({ question });
  }

  async export(): Promise<void> {
    const { activities } = this.workbench;
    const name = `x128-workspace-${new Date().toISOString().slice(0, 10)}.tar`;
    await activities.perform("Exporting the workspace", async (watch) => {
      const file = await blobOf(exportWorkspace(FOLDER, { ...transferOptions(watch), notes: notesOf(this.workbench) }));
      download(name, file);
      activities.notify({ title: `Exported the workspace as ${name}, ${formatBytes(file.size)}.` });
    });
  }

  /** Checks the file, and asks whether to import it. */
  async proposeImport(file: File): Promise<void> {
    this.ask(undefined);
    await this.workbench.activities.perform(`Reading ${file.name}`, async () => {
      const archive = await readWorkspace(file);
      const notes = readNotes(archive.notes);
      if (!notes) throw new QueryError({ code: "invalid-file", message: "Its tabs or its history are damaged." });
      this.ask({ kind: "import", name: file.name, archive, notes });
    });
  }

  async import({ name, archive, notes }: Question & { kind: "import" }): Promise<void> {
    const { workbench } = this;
    this.ask(undefined);
    await workbench.activities.perform(`Importing ${name}`, async (watch) => {
      await archive.restore(FOLDER, transferOptions(watch));
      applyNotes(workbench, notes);
      if (this.store.getState().problem) return location.reload();
      await workbench.refresh();
      workbench.activities.notify({ title: `Imported ${name}.` });
    });
  }

  async erase(): Promise<void> {
    this.ask(undefined);
    await this.workbench.activities.perform("Erasing the workspace", async () => {
      await eraseWorkspace(FOLDER);
      location.reload();
    });
  }

  private async open(): Promise<Database> {
    const onCrash = (error: QueryError): void => {
      this.workbench.runs.dropResults();
      this.workbench.activities.notify({ title: error.message, detail: error.hint, isError: true });
      void this.workbench.refresh();
    };
    try {
      const db = await open({ workspace: FOLDER, onCrash });
      this.store.setState({ status: "saved" });
      return db;
    } catch (error) {
      const db = await open({ onCrash });
      this.store.setState({ status: "unsaved", problem: toDiagnostic(error) });
      return db;
    }
  }
}
