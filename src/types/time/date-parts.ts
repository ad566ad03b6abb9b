const SPELLINGS = {
  millennium: "mil mils millennia millenniums millenium",
  century: "c cent centuries",
  decade: "dec decs decades",
  year: "y yr yrs years",
  quarter: "quarters",
  month: "mon mons months",
  week: "w weeks weekofyear",
  day: "d days dayofmonth",
  hour: "h hr hrs hours",
  minute: "m min mins minutes",
  second: "s sec secs seconds",
  millisecond: "ms msec msecs msecond mseconds milliseconds",
  microsecond: "us usec usecs usecond useconds microseconds",
  dayofweek: "dow weekday",
  dayofyear: "doy",
  isodow: "",
  isoyear: "",
  yearweek: "",
  era: "",
  epoch: "",
  julian: "jd",
  timezone: "",
  timezone_hour: "",
  timezone_minute: "",
};

export type DatePart = keyof typeof SPELLINGS;

export const PART_SPELLINGS: ReadonlyMap<string, DatePart> = new Map(
  Object.entries(SPELLINGS).flatMap(([part, others]) =>
    `${part} ${others}`.match(/\w+/g)!.map((spelling) => [spelling, part as DatePart] as const),
  ),
);

export function datePartNamed(spelling: string): DatePart | undefined {
  return PART_SPELLINGS.get(spelling.toLowerCase());
}

/** An interval's units, each as a multiple of one of its three fields. */
export const INTERVAL_UNITS = {
  millennium: ["months", 12_000n],
  century: ["months", 1200n],
  decade: ["months", 120n],
  year: ["months", 12n],
  quarter: ["months", 3n],
  month: ["months", 1n],
  week: ["days", 7n],
  day: ["days", 1n],
  hour: ["micros", 3_600_000_000n],
  minute: ["micros", 60_000_000n],
  second: ["micros", 1_000_000n],
  millisecond: ["micros", 1000n],
  microsecond: ["micros", 1n],
} as const;

export type IntervalUnit = keyof typeof INTERVAL_UNITS;

export function isIntervalUnit(part: DatePart | undefined): part is IntervalUnit {
  return part !== undefined && part in INTERVAL_UNITS;
}
