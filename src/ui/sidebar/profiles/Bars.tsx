import type { ReactNode } from "react";

interface BarsProps {
  readonly counts: readonly number[];
  /** What hovering over a bar says. */
  readonly titleOf?: (index: number) => string;
}

const HEIGHT = 100;
/** So that a few bars are not drawn as slabs. */
const MIN_SLOTS = 6;

/** A bar that has any rows stays visible beside the tallest. */
export function Bars({ counts, titleOf }: BarsProps): ReactNode {
  const most = Math.max(...counts);
  const slots = titleOf ? counts.length : Math.max(MIN_SLOTS, counts.length);
  const outline = counts.map((count, i) => {
    const height = count && Math.max(titleOf ? 2 : 7, (HEIGHT * count) / most);
    return `M${i + 0.06} ${HEIGHT}v${-height}h0.88v${height}z`;
  });
  return (
    <svg className="bars" viewBox={`0 0 ${slots} ${HEIGHT}`} preserveAspectRatio="none" aria-hidden>
      <path d={outline.join("")} />
      {titleOf &&
        counts.map((_, i) => (
          <rect key={i} x={i} width={1} height={HEIGHT}>
            <title>{titleOf(i)}</title>
          </rect>
        ))}
    </svg>
  );
}
