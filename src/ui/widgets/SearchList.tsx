import { Search } from "lucide-react";
import { useEffect, useId, useState, type KeyboardEvent, type ReactNode } from "react";
import { clamp } from "../clamp.ts";

interface SearchListProps<Item> {
  readonly label: string;
  readonly placeholder: string;
  /** Given the words that were typed, in lower case. */
  readonly find: (words: readonly string[]) => readonly Item[];
  readonly renderItem: (item: Item) => ReactNode;
  /** Shown beside the list. A click then only makes an item the current one. */
  readonly renderDetail?: (item: Item, choose: () => void) => ReactNode;
  readonly empty: string;
  readonly onChoose: (item: Item) => void;
}

const ITEMS_SHOWN = 100;
const STEPS: Readonly<Record<string, number>> = { ArrowDown: 1, ArrowUp: -1, PageDown: 8, PageUp: -8 };

/** The content of a `Dialog`, which choosing an item closes. */
export function SearchList<Item>(props: SearchListProps<Item>): ReactNode {
  const { label, placeholder, find, renderItem, renderDetail, empty, onChoose } = props;
  const id = useId();
  const [query, setQuery] = useState("");
  const [wanted, setWanted] = useState(0);
  const found = find(query.toLowerCase().match(/\S+/g) ?? []);
  const current = Math.min(wanted, found.length - 1);
  const [shown, setShown] = useState(ITEMS_SHOWN);
  useEffect(() => {
    document.getElementById(`${id}-${current}`)?.scrollIntoView({ block: "nearest" });
  }, [id, current, query]);

  const choose = (index: number): void => {
    // First, so that the focus is back where it was before the item moves it.
    document.getElementById(id)!.closest("dialog")!.close();
    onChoose(found[index]!);
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    const step = STEPS[event.key];
    if (found.length === 0 || event.nativeEvent.isComposing || (!step && event.key !== "Enter")) return;
    event.preventDefault();
    if (step) setWanted(clamp(current + step, 0, found.length - 1));
    else choose(current);
  };
  return (
    <>
      <label className="search-line">
        <Search size={16} />
        <input
          role="combobox"
          aria-label={label}
          aria-expanded={found.length > 0}
          aria-controls={id}
          aria-activedescendant={current < 0 ? undefined : `${id}-${current}`}
          placeholder={placeholder}
          autoComplete="off"
          spellCheck={false}
          value={query}
          onChange={({ target }) => {
            setQuery(target.value);
            setWanted(0);
            setShown(ITEMS_SHOWN);
          }}
          onKeyDown={onKeyDown}
        />
      </label>
      <div className="search-results">
        <div
          id={id}
          role="listbox"
          aria-label={label}
          hidden={found.length === 0}
          onScroll={({ currentTarget: list }) => {
            if (list.scrollTop + 2 * list.clientHeight > list.scrollHeight) setShown(shown + ITEMS_SHOWN);
          }}
        >
          {found.slice(0, Math.max(shown, current + 1)).map((item, index) => (
            <button
              key={index}
              id={`${id}-${index}`}
              role="option"
              aria-selected={index === current}
              tabIndex={-1}
              onMouseDown={(event) => event.preventDefault()}
              onClick={({ detail }) => (renderDetail && detail === 1 ? setWanted(index) : choose(index))}
            >
              {renderItem(item)}
            </button>
          ))}
        </div>
        {current < 0 ? (
          <p role="status">{query.trim() ? "Nothing matches." : empty}</p>
        ) : (
          renderDetail?.(found[current]!, () => choose(current))
        )}
      </div>
    </>
  );
}
