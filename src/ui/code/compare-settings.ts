import type { Database } from "../../client/index.ts";
import type { Report } from "../../types/api/report.ts";
import type { Settings } from "../../types/settings.ts";
import { remeasure } from "../store/reports/remeasure.ts";
import type { Source } from "../store/tabs/source.ts";

const SWITCHES = {
  simd: [true, false],
  fusion: [true, false],
  selection: ["auto", "branching", "predicated"],
  vector_size: [1, 16, 1024, 65536],
} as const;

export interface Change {
  readonly name: keyof typeof SWITCHES;
  readonly value: boolean | string | number;
}

export function changesFrom(settings: Settings): Change[] {
  const names = Object.keys(SWITCHES) as Change["name"][];
  return names.flatMap((name) => SWITCHES[name].flatMap((value) => (value === settings[name] ? [] : { name, value })));
}

export function describeChange({ name, value }: Change): string {
  return `${name} = ${value}`;
}

export interface Compared {
  /** Measured again, so that both sides are as warm. */
  readonly own: Report;
  readonly other: Report;
}

export async function compare(
  db: Database,
  source: Source,
  settings: Settings,
  { name, value }: Change,
  signal: AbortSignal,
): Promise<Compared> {
  const own = await remeasure(db, source, settings, signal);
  const other = await remeasure(db, source, { ...settings, [name]: value }, signal);
  return { own: own.report, other: other.report };
}
