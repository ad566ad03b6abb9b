import type { ReactNode } from "react";
import type { EngineStatus } from "../../types/api/results.ts";
import { countOf } from "../../types/counts.ts";
import { useWorkbenchState } from "../store/context.ts";
import { WorkspaceStatus } from "../workspace/WorkspaceStatus.tsx";
import { ChangedSettings } from "./ChangedSettings.tsx";
import { MemoryGauge } from "./MemoryGauge.tsx";
import "./status.css";

const NOT_ISOLATED =
  "More threads need the headers Cross-Origin-Opener-Policy: same-origin and Cross-Origin-Embedder-Policy: require-corp.";

export function StatusBar(): ReactNode {
  const engine = useWorkbenchState((state) => state.engine);
  return <footer className="status-bar">{engine ? <EngineFacts engine={engine} /> : "Starting the engine…"}</footer>;
}

function EngineFacts({ engine }: { engine: EngineStatus }): ReactNode {
  const { threads, sharedMemory } = engine;
  return (
    <>
      <span className="threads" data-shared={sharedMemory}>
        {countOf(threads, "thread")}
      </span>
      {sharedMemory ? <span>Cross-origin isolated</span> : <span title={NOT_ISOLATED}>Not cross-origin isolated</span>}
      <WorkspaceStatus />
      <ChangedSettings engine={engine} />
      <MemoryGauge engine={engine} />
    </>
  );
}
