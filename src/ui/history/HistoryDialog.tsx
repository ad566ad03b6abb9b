import { useState, type ReactNode } from "react";
import { useStore } from "zustand";
import { countOf } from "../../types/counts.ts";
import { formatDuration } from "../format.ts";
import { useWorkbench } from "../store/context.ts";
import type { HistoryEntry } from "../store/history.ts";
import { LANGUAGE_NAMES } from "../store/state.ts";
import { Dialog } from "../widgets/Dialog.tsx";
import { SearchList } from "../widgets/SearchList.tsx";
import "./history.css";

const TIME = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });
const CHARACTERS_SHOWN = 10_000;

function matches({ text, error = "" }: HistoryEntry, words: readonly string[]): boolean {
  const all = `${text}\n${error}`.toLowerCase();
  return words.every((word) => all.includes(word));
}

function outcomeOf({ rowCount, error }: HistoryEntry): string {
  return error ?? (rowCount === undefined ? "Done" : countOf(rowCount, "row"));
}

export function HistoryDialog({ onClose }: { onClose: () => void }): ReactNode {
  const { history, tabs } = useWorkbench();
  const entries = useStore(history.store, (state) => state.entries);
  return (
    <Dialog label="History" className="history" onClose={onClose}>
      <SearchList
        label="Search the history"
        placeholder={`Search ${countOf(entries.length, "run")}`}
        empty="The queries that you run are listed here."
        find={(words) => entries.filter((entry) => matches(entry, words))}
        onChoose={({ language, text, table, at }) => tabs.open({ title: TIME.format(at), language, text, table })}
        renderItem={(entry) => (
          <>
            <code>{entry.text.replace(/^(\s*(--|\/\/).*\n)+/, "").slice(0, 200)}</code>
            <small>
              {TIME.format(entry.at)} · {formatDuration(entry.duration)} ·{" "}
              <span data-failed={entry.error !== undefined}>{outcomeOf(entry)}</span>
            </small>
          </>
        )}
        renderDetail={(entry, open) => <Detail entry={entry} open={open} />}
      />
    </Dialog>
  );
}

function Detail({ entry, open }: { entry: HistoryEntry; open: () => void }): ReactNode {
  const { history } = useWorkbench();
  const [isSure, setSure] = useState(false);
  const { text, language, table, error } = entry;
  return (
    <section aria-label="Chosen query">
      <textarea
        aria-label={`${LANGUAGE_NAMES[language]} text`}
        readOnly
        value={text.length > CHARACTERS_SHOWN ? `${text.slice(0, CHARACTERS_SHOWN)}…` : text}
      />
      {table !== undefined && <p>Over {table}</p>}
      {error !== undefined && <p data-failed>{error}</p>}
      <div>
        <button className="button primary" onClick={open}>
          Open in a tab
        </button>
        <button className="button" onClick={() => history.remove(entry)}>
          Remove
        </button>
        <button
          className="link"
          onBlur={() => setSure(false)}
          onClick={() => (isSure ? history.clear() : setSure(true))}
        >
          {isSure ? "Yes, clear it all" : "Clear the history"}
        </button>
      </div>
    </section>
  );
}
