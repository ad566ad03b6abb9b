import { canShareMemory, coreCount } from "../io/threads.ts";
import { MAX_MEMORY_LIMIT } from "../storage/memory/heap.ts";
import { parseBytes } from "../types/bytes.ts";
import { QueryError, type Span, toDiagnostic, unsupported } from "../types/diagnostic.ts";
import { nearestName } from "../types/names/nearest-name.ts";
import type { Settings } from "../types/settings.ts";
import { zoneNamed } from "../types/time/time-zone.ts";
import { isUnsupportedSetting } from "./unsupported-settings.ts";

const MAX_VECTOR_SIZE = 2 ** 24;
const MAX_THREADS = 256;
const MIN_MEMORY_LIMIT = 10 ** 6;

/** Reads a value from its text, or gives undefined. */
interface Reader<T> {
  readonly expected: string;
  /** For an editor to offer. */
  readonly choices?: () => readonly T[];
  read(text: string): T | undefined;
}

const BOOLEANS = new Map([
  ...["true", "on", "1"].map((word) => [word, true] as const),
  ...["false", "off", "0"].map((word) => [word, false] as const),
]);
const flag: Reader<boolean> = {
  expected: "true or false",
  choices: () => [true, false],
  read: (text) => BOOLEANS.get(text.toLowerCase()),
};

function wholeNumber(max: number, min = 1): Reader<number> {
  return {
    expected: `a whole number from ${min} to ${max}`,
    read: (text) => (/^\d+$/.test(text) && Number(text) >= min && Number(text) <= max ? Number(text) : undefined),
  };
}

function oneOf<const Choice extends string>(...choices: Choice[]): Reader<Choice> {
  return {
    expected: `one of ${choices.map((choice) => `'${choice}'`).join(", ")}`,
    choices: () => choices,
    read: (text) => choices.find((choice) => choice === text.toLowerCase().replaceAll(" ", "_")),
  };
}

const size: Reader<number> = {
  expected: "a size of at least 1MB, such as '500MB' or '2GiB'",
  read(text) {
    const bytes = parseBytes(text) ?? 0;
    return bytes >= MIN_MEMORY_LIMIT ? Math.min(bytes, MAX_MEMORY_LIMIT) : undefined;
  },
};

const threads = wholeNumber(MAX_THREADS);

const READERS: { readonly [Name in keyof Settings]: Reader<Settings[Name]> } = {
  fusion: flag,
  vector_size: wholeNumber(MAX_VECTOR_SIZE),
  simd: flag,
  selection: oneOf("auto", "branching", "predicated"),
  threads: { ...threads, read: (text) => (canShareMemory() ? threads.read(text) : threads.read(text) && 1) },
  memory_limit: size,
  max_temp_directory_size: { expected: "a size, such as '20GB'", read: parseBytes },
  optimize_from_rows: wholeNumber(2 ** 31, 0),
  optimizer: flag,
  column_cache: flag,
  skipping: flag,
  http_timeout: wholeNumber(3600),
  http_retries: wholeNumber(20, 0),
  disk_cache_limit: { expected: "a size, such as '5GB'", read: parseBytes },
  integer_division: flag,
  default_null_order: oneOf(
    "nulls_first",
    "nulls_last",
    "nulls_first_on_asc_last_on_desc",
    "nulls_last_on_asc_first_on_desc",
  ),
  lambda_syntax: oneOf("default", "enable_single_arrow", "disable_single_arrow"),
  TimeZone: {
    expected: "a time zone such as 'UTC' or 'Europe/Paris'",
    choices: () => ["UTC", ...Intl.supportedValuesOf("timeZone")],
    read: (text) => zoneNamed(text)?.name,
  },
};

export function defaultSettings(): Settings {
  return {
    fusion: true,
    vector_size: 1024,
    simd: true,
    selection: "auto",
    threads: canShareMemory() ? Math.min(coreCount(), MAX_THREADS) : 1,
    memory_limit: 3 * 2 ** 30,
    max_temp_directory_size: 64 * 2 ** 30,
    optimize_from_rows: 4096,
    optimizer: true,
    column_cache: true,
    skipping: true,
    http_timeout: 10,
    http_retries: 5,
    disk_cache_limit: 2 * 2 ** 30,
    integer_division: false,
    default_null_order: "nulls_last",
    lambda_syntax: "default",
    TimeZone: "UTC",
  };
}

/** Ignores case. */
export function settingNamed(name: string, span?: Span): keyof Settings {
  const names = Object.keys(READERS) as (keyof Settings)[];
  const found = names.find((known) => known.toLowerCase() === name.toLowerCase());
  if (found) return found;
  if (/^s3_/i.test(name))
    throw new QueryError({
      ...toDiagnostic(unsupported(`The setting ${name}`, span)),
      hint: "Use CREATE SECRET (TYPE s3, …).",
    });
  if (isUnsupportedSetting(name.toLowerCase())) throw unsupported(`The setting ${name}`, span);
  const nearest = nearestName(name, names);
  const hint = nearest ? `Did you mean "${nearest}"?` : `The settings are ${names.join(", ")}.`;
  throw new QueryError({ code: "unknown-setting", message: `There is no setting named "${name}".`, span, hint });
}

/** The values of a setting that has a list of them. */
export function choicesOf(name: string): readonly Settings[keyof Settings][] {
  const [, reader] = Object.entries(READERS).find(([known]) => known.toLowerCase() === name.toLowerCase()) ?? [];
  return reader?.choices?.() ?? [];
}

export function withSetting(settings: Settings, name: keyof Settings, text: string, span?: Span): Settings {
  const reader = READERS[name];
  const value = reader.read(text.trim());
  if (value !== undefined) return { ...settings, [name]: value };
  throw new QueryError({ code: "invalid-input", message: `${name} must be ${reader.expected}, not '${text}'.`, span });
}

export function withSettings(
  settings: Settings,
  changes: Readonly<Record<string, string | number | boolean | undefined>>,
): Settings {
  return Object.entries(changes).reduce(
    (changed, [name, value]) =>
      value === undefined ? changed : withSetting(changed, settingNamed(name), String(value)),
    settings,
  );
}
