import { ChevronLeft, ChevronRight } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import { sumOf } from "../../types/collections.ts";
import { countOf, formatCount } from "../../types/counts.ts";
import { type Outcome, outcomeOf } from "../../types/diagnostic.ts";
import { formatBytes, formatRatio } from "../format.ts";
import { useWorkbench, useWorkbenchState } from "../store/context.ts";
import { Dialog } from "../widgets/Dialog.tsx";
import { IconButton } from "../widgets/IconButton.tsx";
import { Notice } from "../widgets/Notice.tsx";
import { Chunks } from "./Chunks.tsx";
import { type LastScan, lastScanOf } from "./last-scan.ts";
import { type Layout, readLayout } from "./layout.ts";
import { RowGroups } from "./RowGroups.tsx";
import "./inspector.css";

interface InspectorProps {
  readonly name: string;
  /** Another file of the same folder, or none to close. */
  readonly onChoose: (name: string | undefined) => void;
}

export function Inspector({ name, onChoose }: InspectorProps): ReactNode {
  const entry = useWorkbenchState(({ catalog }) =>
    catalog.find((each) => each.kind === "file" && (each.name === name || each.files?.includes(name))),
  );
  const files = entry?.files ?? [];
  const place = files.indexOf(name);
  const step = (by: number): void => onChoose(files.at((place + by) % files.length));
  return (
    <Dialog className="inspector" label="Parquet inspector" onClose={() => onChoose(undefined)}>
      <header>
        <h2 title={name}>{name}</h2>
        {files.length > 0 && (
          <nav aria-label="Files of the folder">
            <IconButton label="Previous file" icon={ChevronLeft} onClick={() => step(-1)} />
            {formatCount(place + 1)} of {formatCount(files.length)}
            <IconButton label="Next file" icon={ChevronRight} onClick={() => step(1)} />
          </nav>
        )}
      </header>
      <Contents key={`${name} ${entry?.version}`} name={name} />
    </Dialog>
  );
}

function Contents({ name }: { name: string }): ReactNode {
  const workbench = useWorkbench();
  const [outcome, setOutcome] = useState<Outcome<[Layout, LastScan | undefined]>>();
  const [group, setGroup] = useState(0);
  const [leaf, setLeaf] = useState(0);
  useEffect(() => {
    const controller = new AbortController();
    void outcomeOf(() =>
      workbench.ready.then((db) =>
        Promise.all([readLayout(db, name, controller.signal), lastScanOf(workbench.state.tabs, name)]),
      ),
    ).then((read) => controller.signal.aborted || setOutcome(read));
    return () => controller.abort();
  }, [workbench, name]);

  if (!outcome) return <Notice title="Reading the footer…" />;
  if ("error" in outcome) return <Notice title="The file cannot be inspected">{outcome.error.message}</Notice>;
  const [layout, scan] = outcome.value;
  const shared = { groups: layout.groups, scan, group, leaf, onLeaf: setLeaf };
  return (
    <>
      <Facts layout={layout} />
      {layout.groups.length === 0 ? (
        <Notice title="The file has no row groups" />
      ) : (
        <>
          <p className="inspector-scan">
            {scan ? scanSummary(scan, layout) : "Run a query on this file to see what it skips."}
          </p>
          <RowGroups {...shared} onGroup={setGroup} />
          <Chunks {...shared} />
        </>
      )}
    </>
  );
}

function Facts({ layout: { rows, groups, bytes, footerBytes, writer } }: { layout: Layout }): ReactNode {
  const stored = sumOf(groups, (group) => group.bytes);
  const uncompressed = sumOf(groups, ({ chunks }) => sumOf(chunks, (chunk) => chunk.uncompressedBytes));
  const facts = {
    Rows: formatCount(rows),
    "Row groups": formatCount(groups.length),
    Size: formatBytes(bytes),
    ...(stored > 0 && { Compression: formatRatio(uncompressed / stored) }),
    Footer: formatBytes(footerBytes),
    ...(writer && { "Written by": writer }),
  };
  return (
    <dl>
      {Object.entries(facts).map(([name, value]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd title={value}>{value}</dd>
        </div>
      ))}
    </dl>
  );
}

function scanSummary(
  { title, skipped, leaves, pagesSkipped, bytesRead, isCutShort }: LastScan,
  { groups }: Layout,
): string {
  const read = bytesRead > 0 ? `, and read ${formatBytes(bytesRead)} from the file` : "";
  const pages = pagesSkipped > 0 ? ` and ${countOf(pagesSkipped, "page")}` : "";
  return (
    `The last query of this file, in “${title}”, skipped ${isCutShort ? "at least " : ""}${formatCount(skipped.size)} of ` +
    `${countOf(groups.length, "row group")}${pages}. It needed ${formatCount(leaves.size)} of ` +
    `${countOf(groups[0]!.chunks.length, "column")}${read}. The other chunks are pale.`
  );
}
