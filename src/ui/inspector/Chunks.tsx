import type { ReactNode } from "react";
import { formatCount } from "../../types/counts.ts";
import { formatBytes, formatRatio } from "../format.ts";
import { VirtualList } from "../widgets/VirtualList.tsx";
import { Cell, Head } from "./Cells.tsx";
import { colourOf, HEAD_HEIGHT, rowHeight, type View } from "./view.ts";

const TITLES = ["Type", "Size", "Codec", "Encodings", "Min", "Max", "NULLs"];

/** The column chunks of the selected row group. */
export function Chunks({ groups, scan, group, leaf, onLeaf }: View): ReactNode {
  const { chunks } = groups[group]!;
  const largest = chunks.reduce((most, { bytes }) => Math.max(most, bytes), 1);
  return (
    <VirtualList
      className="chunks"
      role="grid"
      aria-label="Column chunks"
      aria-rowcount={chunks.length + 1}
      items={chunks}
      heightOf={rowHeight}
      selected={leaf < chunks.length ? leaf : -1}
      onSelect={onLeaf}
      head={<Head titles={[`Columns of group ${group}`, ...TITLES]} />}
      headHeight={HEAD_HEIGHT}
    >
      {({ path, type, bytes, uncompressedBytes, codec, encodings, hasBloomFilter, min, max, nulls }, index, props) => (
        <div
          key={index}
          {...props}
          style={{ ...props.style, "--colour": colourOf(index), "--share": `${(100 * bytes) / largest}%` }}
          aria-rowindex={index + 2}
        >
          <span role="gridcell" className="chunk-name" title={path}>
            <span>
              <bdi>{path}</bdi>
            </span>{" "}
            {scan?.leaves.has(index) && <mark title="The last query needed it">needed</mark>}
          </span>
          <Cell text={type} />
          <span role="gridcell" className="chunk-size" title={`${formatBytes(uncompressedBytes)} uncompressed`}>
            {formatBytes(bytes)}
          </span>
          <Cell
            text={
              codec === "UNCOMPRESSED" || bytes === 0 ? codec : `${codec} ${formatRatio(uncompressedBytes / bytes)}`
            }
          />
          <Cell text={encodings + (hasBloomFilter ? " + Bloom" : "")} />
          <Cell text={min} />
          <Cell text={max} />
          <Cell text={nulls === null ? null : formatCount(nulls)} />
        </div>
      )}
    </VirtualList>
  );
}
