import { ChevronFirst, ChevronLast, ChevronLeft, ChevronRight } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { IndexRange } from "../../types/api/results.ts";
import { formatCount } from "../../types/counts.ts";
import { clamp } from "../clamp.ts";
import { IconButton } from "../widgets/IconButton.tsx";

const PAGE_CHARACTERS = 10_000;

interface PagesProps {
  readonly noun: string;
  readonly count: number;
  readonly size: number;
  readonly children: (page: IndexRange) => ReactNode;
}

/** Lays out one page of many things at a time. */
export function Pages({ noun, count, size, children }: PagesProps): ReactNode {
  const [page, setPage] = useState(0);
  const last = Math.ceil(count / size) - 1;
  const range = { from: page * size, to: Math.min((page + 1) * size, count) };
  const turn = (to: number) => (): void => setPage(clamp(to, 0, last));
  return (
    <>
      {last > 0 && (
        <div className="pager">
          <IconButton label="First page" icon={ChevronFirst} onClick={turn(0)} />
          <IconButton label="Previous page" icon={ChevronLeft} onClick={turn(page - 1)} />
          <IconButton label="Next page" icon={ChevronRight} onClick={turn(page + 1)} />
          <IconButton label="Last page" icon={ChevronLast} onClick={turn(last)} />
          {noun} {formatCount(range.from + 1)} to {formatCount(range.to)} of {formatCount(count)}
        </div>
      )}
      {children(range)}
    </>
  );
}

export function PagedText({ text }: { text: string }): ReactNode {
  const whole = (at: number): number => (/[\udc00-\udfff]/.test(text[at] ?? "") ? at + 1 : at);
  return (
    <Pages noun="Characters" count={text.length} size={PAGE_CHARACTERS}>
      {({ from, to }) => <pre>{text.slice(whole(from), whole(to))}</pre>}
    </Pages>
  );
}
