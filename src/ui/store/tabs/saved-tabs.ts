import * as v from "valibot";
import { LANGUAGES } from "../../../types/api/request.ts";
import { withoutSecrets } from "../../../types/secrets.ts";
import { FIRST_EXAMPLE } from "../examples/examples.ts";
import type { Draft, EditorTab, WorkbenchState } from "../state.ts";

export type TextStorage = Pick<Storage, "getItem" | "setItem">;

export const TABS_KEY = "x128.tabs";

export const draftSchema = v.object({
  title: v.string(),
  language: v.picklist(LANGUAGES),
  text: v.string(),
  table: v.optional(v.string()),
  link: v.optional(v.object({ settings: v.record(v.string(), v.string()) })),
});

const savedTab = v.object({ ...draftSchema.entries, key: v.optional(v.string()) });
const savedTabs = v.object({
  tabs: v.pipe(v.array(savedTab), v.nonEmpty()),
  /** A position in `tabs`. */
  active: v.number(),
  closed: v.array(savedTab),
});

export type SavedTab = Draft & { readonly key?: string | undefined };

/** Undefined on a first visit, or if something else has written there. */
export function readStored<T>(storage: TextStorage, key: string, schema: v.GenericSchema<T>): T | undefined {
  try {
    return v.parse(schema, JSON.parse(storage.getItem(key)!));
  } catch {
    return undefined;
  }
}

export function loadTabs(storage: TextStorage): { tabs: SavedTab[]; active: number; closed: SavedTab[] } {
  return readStored(storage, TABS_KEY, savedTabs) ?? { tabs: [FIRST_EXAMPLE], active: 0, closed: [] };
}

/** As it may be stored or exported. */
export function draftOf({ title, language, text, table, link }: Draft): Draft {
  return {
    title: withoutSecrets(title),
    language,
    text: withoutSecrets(text),
    table: table && withoutSecrets(table),
    link,
  };
}

export function sameDraft(x: Draft, y: Draft): boolean {
  return (
    x.text === y.text && x.title === y.title && x.language === y.language && x.table === y.table && !x.link === !y.link
  );
}

/** Writes only changes, so an idle window leaves another's work alone. */
export class TabSaver {
  private readonly storage: TextStorage;
  /** By tab, as the search for keys is too slow to repeat for all on each change of the state. */
  private drafts = new Map<number, { readonly tab: EditorTab; readonly json: string }>();
  private last: string;
  private isPaused = false;

  constructor(storage: TextStorage, initial: WorkbenchState) {
    this.storage = storage;
    this.last = this.serialise(initial);
  }

  save(state: WorkbenchState): void {
    const [last, text] = [this.last, (this.last = this.serialise(state))];
    if (text !== last && !this.isPaused) this.storage.setItem(TABS_KEY, text);
  }

  /** Lets `adopt` take in what another window has saved, without saving it back. */
  follow(adopt: (saved: ReturnType<typeof loadTabs>) => void): void {
    const saved = readStored(this.storage, TABS_KEY, savedTabs);
    this.isPaused = true;
    try {
      if (saved) adopt(saved);
    } finally {
      this.isPaused = false;
    }
  }

  private serialise({ tabs, activeId, closed }: WorkbenchState): string {
    const known = this.drafts;
    this.drafts = new Map();
    const jsonOf = (tab: EditorTab): string => {
      const before = known.get(tab.id);
      const json =
        before && sameDraft(before.tab, tab) ? before.json : JSON.stringify({ ...draftOf(tab), key: tab.key });
      this.drafts.set(tab.id, { tab, json });
      return json;
    };
    const active = tabs.findIndex(({ id }) => id === activeId);
    return `{"tabs":[${tabs.map(jsonOf).join()}],"active":${active},"closed":[${closed.map(jsonOf).join()}]}`;
  }
}
