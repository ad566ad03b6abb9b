import type { StoreApi } from "zustand/vanilla";
import type { Span } from "../../../types/diagnostic.ts";
import type { Selection } from "../reports/selection.ts";
import { activeTab, type Draft, type EditorTab, hasSource, optionsOf, type WorkbenchState } from "../state.ts";
import { draftOf, loadTabs, sameDraft, type SavedTab, type TextStorage } from "./saved-tabs.ts";
import { spanInReport } from "./source.ts";

const CLOSED_TABS_KEPT = 30;

let lastId = 0;

function newTab({ title, language, text, table, link }: Draft, key = Math.random().toString(36).slice(2)): EditorTab {
  const selection = { from: 0, to: 0 };
  return { title, language, text, table, link, key, id: ++lastId, selection, run: { status: "idle" } };
}

function restoredTab(saved: SavedTab): EditorTab {
  return newTab(saved, saved.key);
}

export function restoreTabs(storage: TextStorage): Pick<WorkbenchState, "tabs" | "activeId" | "closed"> {
  const saved = loadTabs(storage);
  const tabs = saved.tabs.map(restoredTab);
  return { tabs, activeId: (tabs[saved.active] ?? tabs[0]!).id, closed: saved.closed.map(restoredTab) };
}

/** The commands on the editor's tabs, none of which needs the engine. */
export class EditorTabs {
  private readonly store: StoreApi<WorkbenchState>;

  constructor(store: StoreApi<WorkbenchState>) {
    this.store = store;
  }

  get active(): EditorTab {
    return activeTab(this.store.getState());
  }

  /** Open or closed. */
  find(id: number): EditorTab | undefined {
    const { tabs, closed } = this.store.getState();
    return [...tabs, ...closed].find((tab) => tab.id === id);
  }

  update(id: number, change: Partial<EditorTab>): void {
    const changed = (tab: EditorTab): EditorTab => (tab.id === id ? { ...tab, ...change } : tab);
    this.store.setState(({ tabs, closed }) => ({ tabs: tabs.map(changed), closed: closed.map(changed) }));
  }

  /** Changes what the active tab says or how it is read, which outdates its errors. */
  edit(change: Partial<Omit<Draft, "title">>): void {
    this.update(this.active.id, { ...change, marker: undefined, problems: undefined, notice: undefined });
  }

  notify(notice: string | undefined): void {
    this.update(this.active.id, { notice });
  }

  /** Selects the same text in the last run's report too, if it is there. */
  select(selection: Span): void {
    const { id, run, text } = this.active;
    const span = hasSource(run) && spanInReport(run.source, text, selection);
    this.update(id, { selection, linked: span ? { kind: "text", span, by: "editor" } : undefined });
  }

  /** Selects a part of the active tab's report, in every view. */
  link(linked: Selection | undefined): void {
    this.update(this.active.id, { linked });
  }

  rename(id: number, title: string): void {
    if (title.trim()) this.update(id, { title: title.trim() });
  }

  activate(id: number): void {
    this.store.setState({ activeId: id });
  }

  focus(offset?: number): void {
    this.store.setState({ reveal: offset === undefined ? {} : { offset } });
  }

  /** Types it in the editor, in place of the selection. */
  insert(text: string): void {
    this.store.setState({ reveal: { insert: text } });
  }

  /** An empty tab, in the language of the active one. */
  add(): void {
    const titles = new Set(this.store.getState().tabs.map(({ title }) => title));
    let number = 1;
    while (titles.has(`Query ${number}`)) number++;
    this.create({ ...optionsOf(this.active), title: `Query ${number}`, text: "" });
  }

  create(draft: Draft): void {
    this.show(newTab(draft));
  }

  /** In a new tab, unless one holds just that already. */
  open(draft: Draft): void {
    const { text, language, table } = draft;
    const { tabs } = this.store.getState();
    this.show(
      tabs.find((tab) => tab.text === text && tab.language === language && tab.table === table && !tab.link) ??
        newTab(draft),
    );
  }

  /** The tab can be reopened as it was, unless it had no text. */
  close(id: number): void {
    if (this.store.getState().tabs.length === 1) this.add();
    const { tabs, activeId, closed } = this.store.getState();
    const index = tabs.findIndex((tab) => tab.id === id);
    const others = tabs.toSpliced(index, 1);
    this.store.setState({
      tabs: others,
      activeId: activeId === id ? (others[index] ?? others.at(-1)!).id : activeId,
      closed: tabs[index]!.text.trim() ? [tabs[index]!, ...closed].slice(0, CLOSED_TABS_KEPT) : closed,
    });
  }

  reopen(id: number): void {
    this.show(this.find(id)!);
  }

  /** Takes the tabs that another window has saved. Each keeps its result here, and the active one stays so. */
  syncFromStorage(saved: { readonly tabs: readonly SavedTab[]; readonly closed: readonly SavedTab[] }): void {
    const { tabs: open, closed, activeId } = this.store.getState();
    const own = new Map([...open, ...closed].map((tab) => [tab.key, tab]));
    const adopted = (theirs: SavedTab): EditorTab => {
      const tab = own.get(theirs.key!);
      if (!tab) return restoredTab(theirs);
      if (sameDraft(draftOf(tab), theirs)) return tab;
      return { ...tab, ...draftOf(theirs), marker: undefined, problems: undefined };
    };
    const tabs = saved.tabs.map(adopted);
    const active = tabs.find(({ id }) => id === activeId) ?? tabs[0]!;
    this.store.setState({ tabs, closed: saved.closed.map(adopted), activeId: active.id });
  }

  private show(tab: EditorTab): void {
    this.store.setState(({ tabs, closed, layout }) => ({
      layout: { ...layout, isMaximised: false },
      tabs: tabs.includes(tab) ? tabs : [...tabs, tab],
      closed: closed.filter((other) => other !== tab),
      activeId: tab.id,
      reveal: {},
    }));
  }
}
