import { wrap } from "comlink";
import { countOf } from "../../types/counts.ts";
import type { EditorTabs } from "../store/tabs/tabs.ts";
import type { formatSql, Formatted } from "./format-sql.ts";

/** On a thread of its own, as a long text takes seconds. */
async function formatInWorker(text: string): Promise<Formatted | undefined> {
  const worker = new Worker(new URL("./format-worker.ts", import.meta.url), { type: "module" });
  const failed = new Promise<undefined>((resolve) => worker.addEventListener("error", () => resolve(undefined)));
  return Promise.race([wrap<typeof formatSql>(worker)(text), failed]).finally(() => worker.terminate());
}

export async function formatTab(tabs: EditorTabs): Promise<void> {
  const { id, text } = tabs.active;
  const formatted = await formatInWorker(text);
  if (tabs.active.id !== id || tabs.active.text !== text) return;
  if (!formatted) return tabs.notify("The formatter could not be loaded.");
  const caret = samePlace(text, tabs.active.selection.from, formatted.text);
  if (formatted.text !== text) tabs.edit({ text: formatted.text });
  tabs.focus(caret);
  if (formatted.refused > 0)
    tabs.notify(
      `Left ${countOf(formatted.refused, "statement")} unchanged, which the formatter could not read safely.`,
    );
}

/** In a text that differs only in its spaces. */
function samePlace(before: string, offset: number, after: string): number {
  let left = before.slice(0, offset).replace(/\s/g, "").length;
  const wasAtStart = /^\s\S$/.test(before.slice(Math.max(0, offset - 1), offset + 1));
  const character = /\S/g;
  while (left-- > 0) character.test(after);
  return wasAtStart && character.test(after) ? character.lastIndex - 1 : character.lastIndex;
}
