import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import "./theme.css";
import { type Database, open } from "../client/index.ts";
import { App } from "./App.tsx";
import { followLinks } from "./share/links.ts";
import { WorkbenchContext } from "./store/context.ts";
import { servedFiles } from "./store/files/served.ts";
import { workspaceCommands } from "./workspace/commands.ts";
import { WorkspaceContext } from "./workspace/context.ts";
import { keepPreferences } from "./workspace/preferences.ts";
import { keepFiles } from "./workspace/saved-files.ts";
import { Workspace } from "./workspace/workspace.ts";

declare global {
  interface Window {
    /** For the console. `db` is the workbench's own, saved database. */
    x128: { open: typeof open; db: Database };
  }
}

const workspace = new Workspace(localStorage);
const { workbench } = workspace;
keepPreferences(workbench);
workbench.commands.add(workspaceCommands(workspace));
void workbench.ready.then(() => keepFiles(workbench));

createRoot(document.getElementById("root")!).render(
  <StrictMode>
    <WorkbenchContext value={workbench}>
      <WorkspaceContext value={workspace}>
        <App />
      </WorkspaceContext>
    </WorkbenchContext>
  </StrictMode>,
);

followLinks(workbench);

// Coming back from the console or another window, where tables may have changed.
addEventListener("focus", () => void workbench.refresh());

void workbench.ready.then(async (db) => {
  window.x128 = { open, db };
  await workbench.files.add(await servedFiles());
});
