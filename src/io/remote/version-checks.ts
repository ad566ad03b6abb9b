import { QueryError } from "../../types/diagnostic.ts";

/** Lets a statement start on the versions of files that are cached, while it is found out whether they are still current. */
export class VersionChecks {
  /** While it is set, the statement must show nothing until `areCurrent`. */
  mayPresume = false;
  private mayHavePresumed = false;
  /** By what they are of: a request, or a local file. */
  private readonly checks = new Map<string, Promise<boolean>>();

  /** Whether the file that is about to be opened may be given a presumed version. */
  offerToPresume(): boolean {
    this.mayHavePresumed ||= this.mayPresume;
    return this.mayPresume;
  }

  add(key: string, isCurrent: Promise<boolean>): void {
    this.checks.set(key, isCurrent);
  }

  /** Makes a check of a local file once, and waits for it unless the statement may presume that it will pass. */
  confirm(identity: string, check: () => Promise<void>): Promise<void> | void {
    if (!this.offerToPresume()) return check();
    if (this.checks.has(identity)) return;
    const passes = check().then(
      () => true,
      () => false,
    );
    this.add(identity, passes);
  }

  /** For a query that turns out to change something, which cannot be discarded. It starts again if it may have presumed. */
  stopPresuming(): void {
    if (this.mayPresume && this.mayHavePresumed)
      throw new QueryError({ code: "stale-plan", message: "The versions of the files must be confirmed first." });
    this.mayPresume = false;
  }

  async areCurrent(): Promise<boolean> {
    for (const check of this.checks.values()) if (!(await check)) return false;
    return true;
  }
}
