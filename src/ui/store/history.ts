import { createStore } from "zustand/vanilla";
import type { Result } from "../../client/index.ts";
import { isAcknowledgement } from "../../types/api/results.ts";
import type { Diagnostic } from "../../types/diagnostic.ts";
import { withoutSecrets } from "../../types/secrets.ts";
import type { Draft } from "./state.ts";

/** A run that has ended. Plain JSON. */
export interface HistoryEntry extends Pick<Draft, "language" | "text" | "table"> {
  /** When it started, in milliseconds since 1970. */
  readonly at: number;
  /** In milliseconds. */
  readonly duration: number;
  /** Neither this nor `error` is there for a statement that returns nothing. */
  readonly rowCount?: number | undefined;
  readonly error?: string | undefined;
}

const ENTRIES_KEPT = 500;
const CHARACTERS_KEPT = 1_000_000;
/** A longer text is not kept: whole it would push out many others, and a part of it is unsafe to run. */
const MAX_TEXT_LENGTH = 100_000;
const MAX_ERROR_LENGTH = 500;

export class QueryHistory {
  /** The latest first. */
  readonly store = createStore<{ readonly entries: readonly HistoryEntry[] }>(() => ({ entries: [] }));

  /** Gives a function to call when the run ends. */
  begin({
    language,
    text: written,
    table,
  }: Draft): (outcome: Pick<Result, "columns" | "rowCount"> | Diagnostic) => void {
    const [at, start] = [Date.now(), performance.now()];
    return (outcome) => {
      if (written.length > MAX_TEXT_LENGTH) return;
      const duration = performance.now() - start;
      const text = withoutSecrets(written);
      const entry = { language, text: text.trim(), ...(table !== undefined && { table }), at, duration };
      if ("message" in outcome) {
        // A message may quote any part of the text.
        const error = text === written ? withoutSecrets(outcome.message).slice(0, MAX_ERROR_LENGTH) : "Failed";
        this.record({ ...entry, error });
      } else {
        const { columns, rowCount } = outcome;
        this.record(isAcknowledgement(columns, rowCount) ? entry : { ...entry, rowCount });
      }
    };
  }

  remove(entry: HistoryEntry): void {
    this.store.setState(({ entries }) => ({ entries: entries.filter((each) => each !== entry) }));
  }

  clear(): void {
    this.store.setState({ entries: [] });
  }

  /** Takes in another history. */
  merge(others: readonly HistoryEntry[]): void {
    const all = [...this.store.getState().entries, ...others.slice(0, ENTRIES_KEPT)].sort((x, y) => x.at - y.at);
    this.store.setState({ entries: all.reduce(withEntry, []) });
  }

  private record(entry: HistoryEntry): void {
    this.store.setState(({ entries }) => ({ entries: withEntry(entries, entry) }));
  }
}

/** A query that runs again moves to the top. */
function withEntry(earlier: readonly HistoryEntry[], entry: HistoryEntry): HistoryEntry[] {
  const isOther = ({ language, text, table }: HistoryEntry): boolean =>
    text !== entry.text || language !== entry.language || table !== entry.table;
  let room = CHARACTERS_KEPT;
  return [entry, ...earlier.filter(isOther)].slice(0, ENTRIES_KEPT).filter(({ text }) => (room -= text.length) >= 0);
}
