import { type ReactNode, useEffect, useState } from "react";
import type { EngineStatus } from "../../types/api/results.ts";
import { formatBytes } from "../format.ts";
import { useWorkbench } from "../store/context.ts";

const POLL_MS = 500;
const NEARLY_FULL = 0.85;

/** Memory changes while queries run, and not only the page's own. */
function useLiveStatus(known: EngineStatus): EngineStatus {
  const { ready } = useWorkbench();
  const [polled, setPolled] = useState({ since: known, status: known });
  useEffect(() => {
    let isWaiting = false;
    const poll = async (): Promise<void> => {
      if (isWaiting || document.hidden) return;
      isWaiting = true;
      // An engine that has failed says so where it is used.
      const status = await ready.then((db) => db.status()).catch(() => known);
      isWaiting = false;
      setPolled({ since: known, status });
    };
    const timer = setInterval(() => void poll(), POLL_MS);
    return () => clearInterval(timer);
  }, [ready, known]);
  return polled.since === known ? polled.status : known;
}

export function MemoryGauge({ engine }: { engine: EngineStatus }): ReactNode {
  const { memoryUsed, memoryCached, memoryLimit, spilledBytes } = useLiveStatus(engine);
  const widthOf = (bytes: number): string => (bytes > 0 ? `max(2px, ${(100 * bytes) / memoryLimit}%)` : "0");
  const text = `${formatBytes(memoryUsed)} of ${formatBytes(memoryLimit)}`;
  return (
    <span className="memory" data-full={memoryUsed > NEARLY_FULL * memoryLimit}>
      <span
        className="memory-gauge"
        role="meter"
        aria-label="Memory"
        aria-valuenow={Math.min(memoryUsed, memoryLimit)}
        aria-valuemin={0}
        aria-valuemax={memoryLimit}
        aria-valuetext={text}
      >
        <i className="used" style={{ width: widthOf(memoryUsed) }} />
        <i className="cached" style={{ width: widthOf(memoryCached) }} />
      </span>
      <span title="Held by tables, results and running queries. SET memory_limit changes the limit.">
        Memory {text}
      </span>
      <span title="Decoded Parquet columns, given up whenever a query needs the room">
        <i className="cached" /> Column cache {formatBytes(memoryCached)}
      </span>
      {spilledBytes > 0 && (
        <span title="Rows that did not fit in memory, in temporary files">On disk {formatBytes(spilledBytes)}</span>
      )}
    </span>
  );
}
