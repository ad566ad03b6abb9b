import { ArchiveRestore, HardDrive, PackageOpen } from "lucide-react";
import type { Command } from "../commands/registry.ts";
import type { Workspace } from "./workspace.ts";

export function pickArchive(workspace: Workspace): void {
  const input = Object.assign(document.createElement("input"), { type: "file", accept: ".tar" });
  input.addEventListener("change", () => void workspace.proposeImport(input.files![0]!));
  input.click();
}

export function workspaceCommands(workspace: Workspace): Command[] {
  const listed = { group: "Workspace", isInMenu: true } as const;
  return [
    { ...listed, title: "Export the workspace", icon: PackageOpen, run: () => workspace.export() },
    { ...listed, title: "Import a workspace", icon: ArchiveRestore, run: () => pickArchive(workspace) },
    { ...listed, title: "Show what is saved", icon: HardDrive, run: () => workspace.ask({ kind: "overview" }) },
  ];
}
