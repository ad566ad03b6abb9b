import {
  ArchiveRestore,
  Code,
  CopyPlus,
  ListVideo,
  Monitor,
  Moon,
  PanelsTopLeft,
  Play,
  Plus,
  Square,
  Sun,
  Table2,
  TextCursor,
  WandSparkles,
  X,
} from "lucide-react";
import { LANGUAGES } from "../../types/api/request.ts";
import { formatTab } from "../editor/format-tab.ts";
import { SAMPLE_DATA } from "../store/examples/examples.ts";
import { missingSampleTables } from "../store/examples/open-example.ts";
import { LANGUAGE_NAMES, type OutputTab } from "../store/state.ts";
import { THEMES } from "../store/theme.ts";
import type { Workbench } from "../store/workbench.ts";
import { FORMAT_KEYS, RUN_ALL_KEYS, RUN_KEYS } from "./keys.ts";
import type { Command } from "./registry.ts";

const THEME_ICONS = { system: Monitor, light: Sun, dark: Moon };
const OUTPUTS: readonly OutputTab[] = ["results", "plan", "code", "profile", "tuning"];

/** Those that need no panel of their own. */
export function coreCommands(workbench: Workbench): Command[] {
  return [...queryCommands(workbench), ...tabCommands(workbench), ...viewCommands(workbench)];
}

function queryCommands(workbench: Workbench): Command[] {
  const { tabs } = workbench;
  const group = "Query";
  return [
    { title: "Run the statement or selection", group, icon: Play, keys: RUN_KEYS, run: () => workbench.run() },
    { title: "Run all", group, icon: ListVideo, keys: RUN_ALL_KEYS, isInMenu: true, run: () => workbench.run("all") },
    {
      title: "Cancel the query",
      group,
      icon: Square,
      keys: "Mod+.",
      isAvailable: () => tabs.active.run.status === "running",
      run: () => workbench.cancel(),
    },
    {
      title: "Format the SQL",
      group,
      icon: WandSparkles,
      keys: FORMAT_KEYS,
      isInMenu: true,
      isAvailable: () => tabs.active.language === "sql",
      run: () => formatTab(tabs),
    },
    {
      title: "Make the sample tables",
      group,
      icon: Table2,
      isInMenu: true,
      isAvailable: () => missingSampleTables(workbench).length > 0,
      run: () => workbench.openAndRun({ title: "Sample tables", language: "sql", text: `${SAMPLE_DATA};\n` }),
    },
  ];
}

function tabCommands(workbench: Workbench): Command[] {
  const { tabs } = workbench;
  const group = "Tabs";
  return [
    { title: "New tab", group, icon: Plus, run: () => tabs.add() },
    {
      title: "Duplicate the tab",
      group,
      icon: CopyPlus,
      run: () => tabs.create({ ...tabs.active, title: `${tabs.active.title} (copy)` }),
    },
    { title: "Close the tab", group, icon: X, run: () => workbench.closeTab(tabs.active.id) },
    {
      title: "Reopen the last closed tab",
      group,
      icon: ArchiveRestore,
      isAvailable: () => workbench.state.closed.length > 0,
      run: () => tabs.reopen(workbench.state.closed[0]!.id),
    },
    ...LANGUAGES.map((language): Command => ({
      title: `Language: ${LANGUAGE_NAMES[language]}`,
      group,
      icon: Code,
      isAvailable: () => tabs.active.language !== language,
      run: () => tabs.edit({ language }),
    })),
  ];
}

function viewCommands(workbench: Workbench): Command[] {
  const group = "View";
  return [
    { title: "Go to the editor", group, icon: TextCursor, run: () => workbench.tabs.reopen(workbench.state.activeId) },
    ...OUTPUTS.map((output): Command => ({
      title: `Show the ${output}`,
      group,
      icon: PanelsTopLeft,
      run: () => workbench.selectOutput(output),
    })),
    ...THEMES.map((theme): Command => ({
      title: `Theme: ${theme}`,
      group,
      icon: THEME_ICONS[theme],
      isInMenu: true,
      isChosen: () => workbench.theme.getState().theme === theme,
      run: () => workbench.theme.setState({ theme }),
    })),
  ];
}
