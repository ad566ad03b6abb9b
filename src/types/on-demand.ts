const known = new Set<OnDemand<unknown>>();
let loadCount = 0;

/** A large module that few statements need, where they need it while they are bound. Binding cannot wait for it. */
export class OnDemand<Module> {
  /** It was asked for before it was there. */
  isWanted = false;
  private module: Module | undefined;
  private readonly fetch: () => Promise<Module>;

  constructor(fetch: () => Promise<Module>) {
    this.fetch = fetch;
    known.add(this);
  }

  async load(): Promise<void> {
    if (this.module) return;
    this.module = await this.fetch().finally(() => (this.isWanted = false));
    loadCount++;
  }

  /** Throws until the module is there. See `watchDemands`. */
  get(): Module {
    if (this.module) return this.module;
    this.isWanted = true;
    throw new Error("A module has yet to be loaded");
  }
}

/** Call it before some work. What it gives loads the modules that were missed, and tells whether to do the work again. */
export function watchDemands(): () => Promise<boolean> {
  const before = loadCount;
  return async () => {
    for (const each of known) if (each.isWanted) await each.load();
    return loadCount > before;
  };
}

/** For work that is not done again. */
export async function loadAll(): Promise<void> {
  await Promise.all(Array.from(known, (each) => each.load()));
}
