import type { Database } from "../../../client/index.ts";
import { toDiagnostic } from "../../../types/diagnostic.ts";
import { activeTab, optionsOf, type WorkbenchState } from "../state.ts";
import type { EditorTabs } from "./tabs.ts";

/** Long enough that a word is not underlined while it is being typed. */
const PAUSE_MS = 300;

/** All that the errors of the active tab depend on. */
function inputsOf(state: WorkbenchState): readonly unknown[] {
  const { id, text, language, table, link } = activeTab(state);
  return [id, text, language, table, link, state.catalog];
}

/** Gives a listener to the store, which has the active tab analysed once it stops changing. */
export function analyser(
  ready: Promise<Database>,
  tabs: EditorTabs,
): (state: WorkbenchState, previous: WorkbenchState) => void {
  let timer: ReturnType<typeof setTimeout> | undefined;
  let turns = 0;

  async function analyse(turn: number): Promise<void> {
    const tab = tabs.active;
    const { diagnostics, ir } =
      tab.text.trim() && !tab.link
        ? await ready
            .then((db) => db.analyse(tab.text, optionsOf(tab)))
            .catch((error: unknown) => ({ diagnostics: [toDiagnostic(error)], ir: undefined }))
        : { diagnostics: [], ir: undefined };
    if (turn === turns) tabs.update(tab.id, { problems: diagnostics, ir: diagnostics.length > 0 ? tab.ir : ir });
  }

  return (state, previous) => {
    const before = inputsOf(previous);
    if (inputsOf(state).every((input, i) => input === before[i])) return;
    const turn = ++turns;
    const isTyping = state.activeId === previous.activeId && activeTab(state).problems === undefined;
    clearTimeout(timer);
    timer = setTimeout(() => void analyse(turn), isTyping ? PAUSE_MS : 0);
  };
}
