import { FilePlus2, FolderPlus } from "lucide-react";
import { createStore } from "zustand/vanilla";
import { memoised } from "../../types/collections.ts";
import { type Handle, pendingOfHandle, type Picked } from "../store/files/picked.ts";
import type { Workbench } from "../store/workbench.ts";
import { Profiler } from "./profiles/profiler.ts";
import { Tree } from "./tree.ts";

/** The sidebar's own state and commands. */
export class Explorer {
  readonly workbench: Workbench;
  readonly tree: Tree;
  readonly profiler: Profiler;
  /** The Parquet file that the inspector shows. */
  readonly inspected = createStore<string | undefined>(() => undefined);
  /** What picks files where the browser has no picker that gives handles. */
  private readonly inputs: Partial<Record<Picked["kind"], HTMLInputElement | null>> = {};

  constructor(workbench: Workbench) {
    this.workbench = workbench;
    this.tree = new Tree(workbench.files);
    this.profiler = new Profiler(workbench);
    workbench.commands.add([
      { title: "Add files…", group: "Files", icon: FilePlus2, run: () => this.pick("file") },
      { title: "Add a folder…", group: "Files", icon: FolderPlus, run: () => this.pick("folder") },
    ]);
  }

  attachInput(kind: Picked["kind"], input: HTMLInputElement | null): void {
    this.inputs[kind] = input;
  }

  /** It needs a click or a key. */
  async pick(kind: Picked["kind"]): Promise<void> {
    if (!window.showOpenFilePicker) return this.inputs[kind]!.click();
    let handles: Handle[] = [];
    try {
      handles =
        kind === "file" ? await window.showOpenFilePicker({ multiple: true }) : [await window.showDirectoryPicker!()];
    } catch (error) {
      // A page in another site's frame may use only the input.
      if ((error as Error).name !== "AbortError") this.inputs[kind]!.click();
    }
    await this.workbench.files.accept(handles.map(pendingOfHandle));
  }
}

export const explorerOf = memoised((workbench: Workbench) => new Explorer(workbench));
