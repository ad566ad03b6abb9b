// What the page adds to an exported workspace.

import * as v from "valibot";
import { draftOf, draftSchema } from "../store/tabs/saved-tabs.ts";
import type { Workbench } from "../store/workbench.ts";
import { historySchema, themeSchema } from "./preferences.ts";
import { filesToKeep } from "./saved-files.ts";

const notesSchema = v.object({
  tabs: v.optional(v.array(draftSchema), []),
  history: v.optional(historySchema, []),
  theme: v.optional(themeSchema),
  /** Only their names. */
  files: v.optional(v.array(v.object({ kind: v.picklist(["file", "folder"]), name: v.string() })), []),
});

export type Notes = v.InferOutput<typeof notesSchema>;

export function notesOf({ state, history, theme, files }: Workbench): Notes {
  return {
    tabs: state.tabs.map(draftOf),
    history: [...history.store.getState().entries],
    theme: theme.getState().theme,
    files: Array.from(filesToKeep(files.store.getState()).values(), ({ kind, name }) => ({ kind, name })),
  };
}

/** Undefined if they are not a page's. */
export function readNotes(json: unknown): Notes | undefined {
  const parsed = v.safeParse(notesSchema, json ?? {});
  return parsed.success ? parsed.output : undefined;
}

/** They join what the page has. */
export function applyNotes({ tabs, history, theme, files }: Workbench, notes: Notes): void {
  // Checking a text opens its URLs, so such a tab is held as one from a link is.
  for (const draft of notes.tabs) tabs.open(draft.text.includes("://") ? { link: { settings: {} }, ...draft } : draft);
  history.merge(notes.history);
  if (notes.theme) theme.setState({ theme: notes.theme });
  const known = filesToKeep(files.store.getState());
  files.listMissing(notes.files.filter(({ name }) => !known.has(name)));
}
