const modules = new Set<OnDemand<unknown>>();
let loadCount = 0;

/** A large module that few statements need, where they need it while they are bound. Binding cannot wait for it. */
export class OnDemand<Module> {
  /** It was asked for before it was there. */
  wasMissed = false;
  private module: Module | undefined;
  private readonly fetch: () => Promise<Module>;

  constructor(fetch: () => Promise<Module>) {
    this.fetch = fetch;
    modules.add(this);
  }

  async load(): Promise<void> {
    if (this.module) return;
    this.module = await this.fetch().finally(() => (this.wasMissed = false));
    loadCount++;
  }

  /** Throws until the module is there. See `watchMissedModules`. */
  get(): Module {
    if (this.module) return this.module;
    this.wasMissed = true;
    throw new Error("A module has yet to be loaded");
  }
}

/** Call it before some work. What it gives loads the modules that were missed, and tells whether to do the work again. */
export function watchMissedModules(): () => Promise<boolean> {
  const before = loadCount;
  return async () => {
    for (const each of modules) if (each.wasMissed) await each.load();
    return loadCount > before;
  };
}

/** For work that is not done again. */
export async function loadAll(): Promise<void> {
  await Promise.all(Array.from(modules, (each) => each.load()));
}
