import * as v from "valibot";
import type { StoreApi } from "zustand/vanilla";
import { draftSchema, readStored, TABS_KEY } from "../store/tabs/saved-tabs.ts";
import { THEMES } from "../store/theme.ts";
import type { Workbench } from "../store/workbench.ts";

export const historySchema = v.array(
  v.object({
    ...v.pick(draftSchema, ["language", "text", "table"]).entries,
    at: v.pipe(v.number(), v.minValue(0), v.maxValue(8e15)),
    duration: v.number(),
    rowCount: v.optional(v.number()),
    error: v.optional(v.string()),
  }),
);
export const themeSchema = v.picklist(THEMES);

/** Keeps the history, the theme and the layout in local storage. These and the tabs follow other windows' changes. */
export function keepPreferences(workbench: Workbench): void {
  const { history, theme, store, activities } = workbench;

  function keep<State, Value>(
    key: string,
    schema: v.GenericSchema<Value>,
    owner: StoreApi<State>,
    get: (state: State) => Readonly<Value>,
    set: (value: Value) => Partial<State>,
  ): void {
    let stored: unknown;
    const load = (): void => {
      const value = readStored(localStorage, key, schema);
      if (value !== undefined) owner.setState(set((stored = value)));
    };
    load();
    addEventListener("storage", (event) => event.key === key && load());
    owner.subscribe((state, previous) => {
      if (get(state) === get(previous) || get(state) === stored) return;
      try {
        localStorage.setItem(key, JSON.stringify((stored = get(state))));
      } catch {
        activities.notify({
          title: "The browser's storage is full, so the history and layout are not saved.",
          isError: true,
        });
      }
    });
  }

  keep(
    "x128.history",
    historySchema,
    history.store,
    ({ entries }) => entries,
    (entries) => ({ entries }),
  );
  keep(
    "x128.theme",
    themeSchema,
    theme,
    (state) => state.theme,
    (chosen) => ({ theme: chosen }),
  );
  keep(
    "x128.beside",
    v.boolean(),
    store,
    ({ layout }) => layout.isBeside,
    (isBeside) => ({ layout: { ...workbench.state.layout, isBeside } }),
  );
  addEventListener("storage", ({ key }) => key === TABS_KEY && workbench.followTabs());
}
