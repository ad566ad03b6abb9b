import type { Checkpoint } from "../../storage/scan/morsel.ts";
import type { Relation } from "../../storage/scan/relation.ts";
import type { FileFormat } from "../format.ts";
import { StoredColumns } from "./stored-columns.ts";

/** So that the waits for them overlap. Samples take memory, and of local files are taken one at a time. */
const FOOTERS_AT_ONCE = 64;
const REMOTE_SAMPLES_AT_ONCE = 16;

export type Opener = (name: string, textColumns?: readonly string[]) => Promise<Relation>;

interface Listing {
  readonly names: readonly string[];
  readonly format: FileFormat;
  readonly open: Opener;
  readonly telling: Set<string>;
  readonly isRemote: boolean;
}

/** The files of a set, and the columns of those that have been opened. */
export class Members {
  /** By their places among the names. */
  readonly opened = new Map<number, Relation>();
  readonly count: number;
  readonly columns: StoredColumns;
  private readonly listing: Listing;

  constructor(listing: Listing, unites: boolean, first: Relation) {
    this.listing = listing;
    this.count = listing.names.length;
    this.columns = new StoredColumns(listing.format, unites, first);
    this.columns.add(first);
    this.opened.set(0, first);
  }

  /** Those that have not been opened are taken to be like the others. */
  get rowCount(): number {
    const { opened, count } = this;
    const known = [...opened.values()].reduce((rows, file) => rows + file.rowCount, 0);
    return known + (count - opened.size) * Math.max(1, Math.round(known / opened.size));
  }

  /** Gives the names of those that changed the columns. */
  async open(isWanted: (index: number) => boolean, checkpoint?: Checkpoint): Promise<string[]> {
    const { names, format, open } = this.listing;
    const waiting = [...names.keys()].filter((index) => !this.opened.has(index) && isWanted(index));
    const atOnce = !format.guessesTypes ? FOOTERS_AT_ONCE : this.listing.isRemote ? REMOTE_SAMPLES_AT_ONCE : 1;
    const telling: string[] = [];
    for (let done = 0; done < waiting.length; done += atOnce) {
      const indexes = waiting.slice(done, done + atOnce);
      const outcomes = await Promise.allSettled(indexes.map((index) => open(names[index]!)));
      for (const [i, outcome] of outcomes.entries()) {
        if (outcome.status === "rejected") throw outcome.reason;
        this.opened.set(indexes[i]!, outcome.value);
        if (this.columns.add(outcome.value)) telling.push(names[indexes[i]!]!);
      }
      await checkpoint?.();
    }
    // A number that is turned into text again is not always spelt as it was.
    for (const [index, file] of format.guessesTypes ? this.opened : []) {
      const asText = this.columns.textIn(file);
      if (asText.length > 0) this.opened.set(index, await open(names[index]!, asText));
    }
    return telling;
  }

  /** For after the statement has taken its columns. True if those are too few or too narrow, as a new one's will not be. */
  async openLate(isWanted: (index: number) => boolean, checkpoint: Checkpoint): Promise<boolean> {
    const telling = await this.open(isWanted, checkpoint);
    for (const name of telling) this.listing.telling.add(name);
    return telling.length > 0;
  }
}
