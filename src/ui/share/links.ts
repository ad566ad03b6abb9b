import { toDiagnostic } from "../../types/diagnostic.ts";
import { quoteText } from "../../types/names/quotes.ts";
import type { EditorTab } from "../store/state.ts";
import type { Workbench } from "../store/workbench.ts";

export const LINK_PREFIX = "#query=";

/** In a new tab, which is held until the reader runs it. */
async function openLink({ tabs }: Workbench, fragment: string): Promise<void> {
  try {
    const { settings, title, ...query } = await (await import("./fragment.ts")).readFragment(fragment);
    tabs.create({ ...query, title: title.trim() || "Shared query", link: { settings } });
  } catch (error) {
    tabs.notify((error as Error).message);
  }
}

/** Opens the link in the page's address, now and whenever it changes. */
export function followLinks(workbench: Workbench): void {
  const follow = async (): Promise<void> => {
    const { hash } = location;
    if (!hash.startsWith(LINK_PREFIX)) return;
    await openLink(workbench, hash);
    // Otherwise a reload would open it again.
    if (location.hash === hash) history.replaceState(null, "", location.pathname + location.search);
  };
  addEventListener("hashchange", () => void follow());
  void follow();
}

/** Applies all of a held tab's settings or none, and makes it the reader's own. False if a setting is refused. */
export async function acceptLink(workbench: Workbench, { id, link }: EditorTab): Promise<boolean> {
  const { settings } = link!;
  try {
    await (await workbench.ready).queryText("SELECT 1", { settings });
  } catch (error) {
    workbench.tabs.notify(`The link's settings cannot be applied. ${toDiagnostic(error).message}`);
    return false;
  }
  const statements = Object.entries(settings).map(([name, value]) => `SET ${name} = ${quoteText(value)}`);
  if (statements.length > 0) await workbench.configure(statements);
  workbench.tabs.update(id, { link: undefined });
  return true;
}
