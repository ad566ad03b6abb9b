import { ChevronRight } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import { type Branch, branchOf, type Child, mayBranch, type ValueText } from "./branches.ts";
import { PagedText, Pages } from "./Pages.tsx";

const PAGE_ITEMS = 100;
const PREVIEW_LENGTH = 160;
/** A value up to this long starts unfolded, so many levels deep. */
const SHORT_LENGTH = 3000;
const OPEN_LEVELS = 3;

/** Falls back to the text, for what is not a tree after all. */
export function ValueTree({ text, isJson, levels = OPEN_LEVELS }: ValueText & { levels?: number }): ReactNode {
  const [split, setSplit] = useState<{ text: string; branch: Branch | undefined }>();
  useEffect(() => {
    const controller = new AbortController();
    const { signal } = controller;
    void branchOf({ text, isJson }, signal).then((branch) => signal.aborted || setSplit({ text, branch }));
    return () => controller.abort();
  }, [text, isJson]);
  if (split?.text !== text) return null;
  const { branch } = split;
  if (!branch) return <PagedText text={text} />;
  const below = text.length <= SHORT_LENGTH ? levels : 0;
  return (
    <Pages noun="Items" count={branch.count} size={PAGE_ITEMS}>
      {({ from, to }) => (
        <ul className="value-tree">
          {Array.from({ length: to - from }, (_, offset) => (
            <Item key={from + offset} child={branch.child(from + offset)} levels={below} />
          ))}
        </ul>
      )}
    </Pages>
  );
}

/** Only JSON shows whether `1` is a number or text. */
function kindOf({ text, isJson }: ValueText): string | undefined {
  if (/^null$/i.test(text)) return "null";
  if (isJson) return text.startsWith('"') ? "text" : "number";
  return undefined;
}

function Item({ child: { key, ...value }, levels }: { child: Child; levels: number }): ReactNode {
  const isBranch = mayBranch(value);
  const [isOpen, setOpen] = useState(isBranch && levels > 0);
  const preview = value.text.slice(0, PREVIEW_LENGTH);
  const name = <b>{key.slice(0, PREVIEW_LENGTH)}</b>;
  if (!isBranch && preview === value.text)
    return (
      <li className="leaf">
        {name} <span data-kind={kindOf(value)}>{preview}</span>
      </li>
    );
  return (
    <li>
      <button aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
        <ChevronRight size={12} />
        {name} {!isOpen && <span>{preview}</span>}
      </button>
      {isOpen && <div>{isBranch ? <ValueTree {...value} levels={levels - 1} /> : <PagedText text={value.text} />}</div>}
    </li>
  );
}
