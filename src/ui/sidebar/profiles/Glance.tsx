import { TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { useStore } from "zustand";
import { formatCompact, formatShare } from "../../format.ts";
import { familyOf } from "../columns.ts";
import { Bars } from "./Bars.tsx";
import type { Profile } from "./measure.ts";
import { keyOf, type ProfiledColumn, type Profiler } from "./profiler.ts";
import "./profiles.css";

/** It says 100% only of all. */
export function shareOfNulls({ nulls, count }: Profile): string {
  return nulls < count && nulls / count >= 0.995 ? ">99%" : formatShare(nulls / count);
}

/** A profile in the room of a row: the spread of numbers and times, or else how many values differ, and the NULLs. */
export function Glance({ profiler, subject }: { profiler: Profiler; subject: ProfiledColumn }): ReactNode {
  const outcome = useStore(profiler.store, ({ profiles }) => profiles.get(keyOf(subject)));
  if (!outcome) return <span className="glance" aria-busy />;
  if ("error" in outcome)
    return (
      <span className="glance" title={outcome.error.message}>
        <TriangleAlert size={12} />
      </span>
    );
  const { histogram, distinct, isCounted, nulls, sample } = outcome.value;
  const isSpread = histogram && ["number", "date", "time"].includes(familyOf(subject.part.column));
  const mark = sample ? "≈" : "";
  return (
    <span className={sample ? "glance sampled" : "glance"} title={sample && "From a sample"}>
      {isSpread ? (
        <Bars counts={histogram.counts} />
      ) : (
        <span title="Distinct values">{distinct > 0 && (isCounted ? mark : "≈") + formatCompact(distinct)}</span>
      )}
      <span className="nulls" title="NULLs">
        {nulls > 0 && shareOfNulls(outcome.value)}
      </span>
    </span>
  );
}
