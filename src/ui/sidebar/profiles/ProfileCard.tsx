import { X } from "lucide-react";
import type { ReactNode } from "react";
import { useStore } from "zustand";
import { countOf, formatCount } from "../../../types/counts.ts";
import { formatShare } from "../../format.ts";
import { IconButton } from "../../widgets/IconButton.tsx";
import { expressionOf, type Family, familyOf, isRepeated, shortType } from "../columns.ts";
import { Bars } from "./Bars.tsx";
import { shareOfNulls } from "./Glance.tsx";
import type { Histogram } from "./histogram.ts";
import type { Profile } from "./measure.ts";
import { keyOf, type ProfiledColumn, type Profiler } from "./profiler.ts";
import "./profiles.css";

const EDGE = new Intl.NumberFormat("en-US", { maximumSignificantDigits: 6 });

interface CardProps {
  readonly profiler: Profiler;
  readonly subject: ProfiledColumn;
  readonly onClose: () => void;
}

export function ProfileCard({ profiler, subject, onClose }: CardProps): ReactNode {
  const key = keyOf(subject);
  const outcome = useStore(profiler.store, ({ profiles }) => profiles.get(key));
  const isGrowing = useStore(profiler.store, ({ whole }) => whole === key);
  const { part, entry } = subject;
  const sample = outcome && "value" in outcome && outcome.value.sample;
  return (
    <section className="profile-card" aria-label={`Profile of ${part.label}`} aria-busy={!outcome}>
      <header>
        <h3 title={`${expressionOf(part)} in ${entry.name}`}>{part.label}</h3>
        <small title={part.column.type}>{shortType(part.column)}</small>
        <IconButton label="Close the profile" icon={X} onClick={onClose} />
      </header>
      <div tabIndex={0} role="region" aria-label="Figures">
        {sample && (
          <p className="profile-sample">
            Estimated from {sample.rows && `the first ${formatCount(sample.rows)} rows`}
            {sample.rows && sample.files && " of "}
            {sample.files && `${sample.files} of the ${formatCount(entry.files!.length)} files`}.{" "}
            {isGrowing && "Reading all rows… "}
            <button className="link" onClick={() => profiler.measureWhole(isGrowing ? undefined : subject)}>
              {isGrowing ? "Cancel" : "Read all rows"}
            </button>
          </p>
        )}
        {!outcome ? (
          <p>Measuring…</p>
        ) : "error" in outcome ? (
          <p className="danger">{outcome.error.message}</p>
        ) : (
          <Figures profile={outcome.value} subject={subject} />
        )}
      </div>
    </section>
  );
}

function Figures({ profile, subject: { part } }: { profile: Profile; subject: ProfiledColumn }): ReactNode {
  const { count, nulls, distinct, isCounted, range, top, histogram } = profile;
  const figures = {
    [(isRepeated(part) ? "Entries" : "Rows") + (profile.sample ? " read" : "")]: formatCount(count),
    NULLs: nulls > 0 ? `${formatCount(nulls)} (${shareOfNulls(profile)})` : "0",
    Distinct: (isCounted ? "" : "≈ ") + formatCount(distinct),
    ...(range && { Min: range.min, Max: range.max }),
  };
  return (
    <>
      {histogram && histogram.counts.length > 1 && <Spread histogram={histogram} family={familyOf(part.column)} />}
      <dl>
        {Object.entries(figures).map(([name, value]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd title={value}>{value || <i>empty</i>}</dd>
          </div>
        ))}
      </dl>
      {top.length > 0 && <h4>{isCounted ? "Top values" : "Likely top values"}</h4>}
      <ol>
        {top.map(({ value, count: times }, i) => (
          <li key={i} style={{ "--share": `${(100 * times) / count}%` }}>
            <span title={value}>{value || <i>empty</i>}</span>{" "}
            <small title={formatShare(times / count)}>{formatCount(times)}</small>
          </li>
        ))}
      </ol>
    </>
  );
}

function Spread({ histogram, family }: { histogram: Histogram; family: Family }): ReactNode {
  const { low, high, step, counts, outliers } = histogram;
  const edge = (value: number): string => {
    if (family === "time") return `${EDGE.format(value)} s`;
    if (family !== "date") return Math.abs(value) < 1e15 ? EDGE.format(value) : value.toPrecision(4);
    // Beyond the years that a Date can hold.
    const text = (new Date(value * 1000).toJSON() as string | null) ?? "…";
    return text.replace(high - low > 86_400 * counts.length ? /T.*/ : /\.\d+Z/, "").replace("T", " ");
  };
  const at = (i: number): number =>
    step ? low + i * step : low * (1 - i / counts.length) + (high * i) / counts.length;
  const titleOf = (i: number): string =>
    `${edge(at(i))}${step === 1 ? "" : ` to ${edge(at(i + 1) - (step ? 1 : 0))}`}: ${countOf(counts[i]!, "value")}`;
  const isOfLength = !["number", "date", "time"].includes(family);
  return (
    <figure role="img" aria-label={`Histogram. ${counts.map((_, i) => titleOf(i)).join("; ")}`}>
      <Bars counts={counts} titleOf={titleOf} />
      <div>
        <span>{edge(low)}</span>
        <span>
          {[isOfLength && "length", outliers > 0 && `without ${countOf(outliers, "outlier")}`]
            .filter(Boolean)
            .join(", ")}
        </span>
        <span>{edge(high)}</span>
      </div>
    </figure>
  );
}
