import type { Analysis, CallHelp, Completion, Help, Reference } from "../../types/api/editing.ts";
import type { Language, Request } from "../../types/api/request.ts";
import type { CatalogEntry } from "../../types/api/results.ts";
import { type Outcome, outcomeOf } from "../../types/diagnostic.ts";
import { loadAll, watchMissedModules } from "../../types/on-demand.ts";
import type { Session } from "../session.ts";

/** Tells an editor what there is, and what a text means. */
export class EditingService {
  private readonly session: Session;

  constructor(session: Session) {
    this.session = session;
  }

  async catalog(): Promise<CatalogEntry[]> {
    await this.session.saved?.refresh();
    const { describeCatalog } = await import("../editing/describe.ts");
    const loadMissed = watchMissedModules();
    const entries = await describeCatalog(this.session);
    // A saved view may be the first to need a module.
    return (await loadMissed()) ? this.catalog() : entries;
  }

  async analyse(request: Request): Promise<Analysis> {
    return (await forEditing(import("../editing/analyse.ts"))).analyse(this.session, request);
  }

  suggest(request: Request, offset: number): Promise<Outcome<Completion>> {
    return outcomeOf(async () =>
      (await forEditing(import("../editing/complete.ts"))).completeAt(this.session, request, offset, () =>
        this.catalog(),
      ),
    );
  }

  callHelp(request: Request, offset: number): Promise<Outcome<CallHelp | undefined>> {
    return outcomeOf(async () => (await assist()).callAt(request, offset));
  }

  help(request: Request, offset: number): Promise<Outcome<Help | undefined>> {
    return outcomeOf(async () => (await assist()).helpAt(request, offset));
  }

  reference(language: Language | undefined): Promise<Outcome<Reference>> {
    return outcomeOf(async () => (await assist()).referenceOf(language));
  }
}

/** What serves an editor loads when it is first asked for. It binds text without running it, so is never tried again. */
async function forEditing<Module>(loading: Promise<Module>): Promise<Module> {
  return (await Promise.all([loading, loadAll()]))[0];
}

function assist(): Promise<typeof import("../editing/assist.ts")> {
  return forEditing(import("../editing/assist.ts"));
}
