// Seeded tables and expressions for comparing X128 with DuckDB.

export const ROW_COUNT = 53;

export function randomSource(seed: number) {
  let state = seed;
  const below = (count: number): number => {
    state = (state + 0x9e3779b9) | 0;
    let mixed = Math.imul(state ^ (state >>> 16), 0x21f0aaad);
    mixed = Math.imul(mixed ^ (mixed >>> 15), 0x735a2d97);
    return ((mixed ^ (mixed >>> 15)) >>> 0) % count;
  };
  const pick = <T>(items: readonly T[]): T => items[below(items.length)]!;
  const between = (min: bigint, max: bigint): bigint =>
    min + ([0, 0, 0, 0, 0].reduce((bits) => (bits << 30n) | BigInt(below(2 ** 30)), 0n) % (max - min + 1n));
  return { below, pick, between };
}

type Random = ReturnType<typeof randomSource>;
type Values = () => string;

/** Integers that are small, that lie close together anywhere in the range, and that cover it with its edges. */
function integers({ below, pick, between }: Random, min: bigint, max: bigint, write: (x: bigint) => string): Values[] {
  const held = (x: bigint) => write(x < min ? min : x > max ? max : x);
  const anySize = () => between(min, max) >> BigInt(below(max.toString(2).length));
  const [centre, spread, reach] = [anySize(), pick([3n, 120n, 30_000n, 2n ** 31n]), pick([3n, 12n, 200n])];
  const nearPowerOfTwo = () =>
    pick([1n, -1n]) * 2n ** BigInt(pick([7, 8, 15, 16, 31, 32, 53, 63, 64])) - between(0n, 1n);
  const edge = () => pick([min, min + 1n, max - 1n, max, 0n, 1n, -1n]);
  return [
    () => held(between(-reach, reach)),
    () => held(centre + between(-spread, spread)),
    () => held(pick([anySize, anySize, edge, nearPowerOfTwo])()),
  ];
}

function ofBits(bits: number, signed: boolean) {
  const count = 2n ** BigInt(bits);
  return (random: Random) => integers(random, signed ? -count / 2n : 0n, (signed ? count / 2n : count) - 1n, String);
}

function decimals(precision: number, scale: number) {
  const max = 10n ** BigInt(precision) - 1n;
  const write = (x: bigint) => {
    const digits = String(x < 0n ? -x : x).padStart(scale + 1, "0");
    return `${x < 0n ? "-" : ""}${digits.slice(0, digits.length - scale)}.${digits.slice(digits.length - scale)}`;
  };
  return (random: Random) => integers(random, -max, max, write);
}

function floats({ below, pick }: Random): Values[] {
  const edges = "0 -0.0 nan inf -inf 0.5 -0.5 1.5 2.5 127.5 255.5 2147483647.5 9223372036854775808 1e-40 3e38 1e16";
  return [
    () => String((below(400) - 200) / 8),
    () => (below(3) ? `${below(2e6) - 1e6}e${below(30) - 18}` : pick(edges.split(" "))),
  ];
}

function moments(edges: string[], write: (iso: string) => string) {
  return ({ below, pick, between }: Random): Values[] => {
    const at = (millis: bigint) => write(new Date(Number(millis)).toISOString().slice(0, -1));
    const [centre, spread] = [between(-(10n ** 12n), 2n * 10n ** 12n), pick([10n ** 5n, 10n ** 9n, 10n ** 11n])];
    return [
      () => at(centre + between(-spread, spread)),
      () => (below(3) ? at(between(-9n * 10n ** 12n, 9n * 10n ** 12n)) : pick(edges)),
    ];
  };
}

const DAYS = ["infinity", "-infinity", "1970-01-01", "1969-12-31", "2000-02-29", "1900-02-28", "2021-01-03"];
const FAR_DAYS = [...DAYS, "0001-01-01", "0001-12-31 (BC)", "0044-03-15 (BC)", "9999-12-31", "200000-01-31"];

function texts({ below, pick }: Random): Values[] {
  const from = (pieces: string[], most: number) => () =>
    Array.from({ length: below(most) }, () => pick(pieces)).join("");
  const castable =
    "0|-7|12| 42 |+5|1.5|-2.5|1e3|300|-129|70000|2147483648|9223372036854775807|1_000|0x1F|nan|-inf|true|F|x|-|" +
    "2020-02-29|2021-02-29|1999-12-31 23:59:59.5|12:34:56|3 days|1 year 2 months|infinity";
  return [
    from(["a", "b", "ab", "A", " ", ","], 5),
    from(["a", "b", "abc", "Z", " ", ",", "%", "_", "aaaaaaaa"], 24),
    from(["a", "b", "é", "É", "ß", "Σ", "я", "€", "😀", " ", "\u00a0", ",", "İ"], 24),
    () => pick(castable.split("|")),
  ];
}

function intervals({ below, pick }: Random): Values[] {
  const edges = ["1 month", "30 days", "720 hours", "0 days", "2147483647 months", "-2147483647 days", "-1 us"];
  const usual = () => `${below(60) - 30} months ${below(90) - 45} days ${below(2e9) - 1e9} ms`;
  return [usual, () => (below(2) ? usual() : pick(edges))];
}

/** For each family, its types and the kinds of column that each gets. */
const TYPES: Record<string, Record<string, (random: Random) => Values[]>> = {
  int: {
    TINYINT: ofBits(8, true),
    SMALLINT: ofBits(16, true),
    INTEGER: ofBits(32, true),
    BIGINT: ofBits(64, true),
    HUGEINT: ofBits(128, true),
    UTINYINT: ofBits(8, false),
    USMALLINT: ofBits(16, false),
    UINTEGER: ofBits(32, false),
    UBIGINT: ofBits(64, false),
  },
  decimal: {
    "DECIMAL(4,1)": decimals(4, 1),
    "DECIMAL(3,3)": decimals(3, 3),
    "DECIMAL(9,0)": decimals(9, 0),
    "DECIMAL(15,2)": decimals(15, 2),
    "DECIMAL(18,6)": decimals(18, 6),
    "DECIMAL(38,10)": decimals(38, 10),
  },
  float: { FLOAT: floats, DOUBLE: floats },
  bool: { BOOLEAN: ({ pick }) => [0, 1].map(() => () => pick(["true", "false"])) },
  text: { VARCHAR: texts },
  blob: { BLOB: ({ pick }) => [() => pick(["", "a", "ab", "\\x00", "\\xFFa", "a long run of \\x80 bytes"])] },
  date: { DATE: moments([...FAR_DAYS, "5881580-07-10"], (iso) => iso.slice(0, 10)) },
  time: { TIME: moments(["00:00:00", "23:59:59.999999"], (iso) => iso.slice(11)) },
  timestamp: {
    TIMESTAMP: moments([...FAR_DAYS, "1969-12-31 23:59:59.999999"], (iso) => `${iso}25`),
    TIMESTAMP_NS: moments(DAYS, (iso) => `${iso}123456`),
    TIMESTAMPTZ: moments(DAYS, (iso) => iso),
  },
  interval: { INTERVAL: intervals },
};

const FAMILIES = Object.keys(TYPES);
const PARTS = "year quarter month day hour minute second millisecond microsecond decade century millennium".split(" ");
const DAY_PARTS = [...PARTS, ..."week dow isodow doy isoyear yearweek".split(" ")];

/** `{name}` is an expression of a family, or one of the choices below. `{same}` is the family of the whole. */
const ANY_FAMILY = [
  "CASE WHEN {bool} THEN {same} ELSE {same} END",
  "CASE WHEN {bool} THEN {same} WHEN {bool} THEN {same} END",
  "coalesce({same}, {same})",
  "nullif({same}, {same})",
  "{CAST|TRY_CAST}({same} AS {type})",
  "{CAST|TRY_CAST}(CAST({same} AS VARCHAR) AS {type})",
];

const NUMERIC = [
  "{same} {+|-|*} {same}",
  "{same} {+|-|*|%} {int}",
  "{-|abs}({same})",
  "{round|trunc}({same}, {0|1|3})",
  "{CAST|TRY_CAST}({number} AS {type})",
  "TRY_CAST({text} AS {type})",
];

const FORMS: Record<string, string[]> = {
  int: [
    ...NUMERIC,
    "{int} {//|%} {int}",
    "{int} {//|%} {2|7|10|-3|1000|86400}",
    "{int} {&|>>|<<} {int}",
    "{int} {>>|<<} {0|1|5|31|64}",
    "xor({int}, ~{int}) | {int}",
    "bit_count({int} & -2)",
    "{round|trunc}({int}, {-1|-3|-19|id - 40})",
    "sign({number})",
    "CAST({bool} AS {type})",
    "{length|strlen|ascii|unicode}({text})",
    "strpos({text}, {needle})",
    "date_part('{dayPart}', {moment})",
    "date_part('{part}', {interval})",
    "{hour|minute|microsecond|epoch_ms}({time})",
    "{epoch_ms|epoch_us}({moment})",
    "date_diff('{year|month|week|day|decade}', {date}, {date})",
    "date_diff('{part}', timestamp0, CAST({timestamptz0|timestamp_ns1|date0} AS TIMESTAMP))",
    "{date} - {date}",
  ],
  decimal: [
    ...NUMERIC,
    "{decimal} % {decimal}",
    "{round|trunc}({decimal_9_0_2|decimal_15_2_2|decimal_38_10_2}, {-1|-4})",
    "{round|trunc|floor|ceil}({decimal})",
  ],
  float: [
    ...NUMERIC,
    "{number} / {number}",
    "{float} {+|-|*|//} {number}",
    "{round|trunc|floor|ceil|sqrt|degrees|radians}({float})",
    "round({float}, CAST({small} AS INTEGER))",
    "epoch(CAST({moment} AS TIMESTAMP))",
    "{epoch|julian}({date})",
    "epoch({interval})",
  ],
  bool: [
    "{left} {=|!=|<|<=|>|>=} {right}",
    "{number} {=|!=|<|<=|>|>=} {number}",
    "{left} IS {|NOT} DISTINCT FROM {right}",
    "{left} IS {|NOT} NULL",
    "{left} {|NOT} IN ({right}, {right}{|, NULL})",
    "{left} {|NOT} IN ({list}{|, NULL})",
    "{left} BETWEEN {right} AND {right}",
    "{bool} {AND|OR} {bool}",
    "{bool} AND NOT {bool} OR {bool}",
    "CAST({number} AS BOOLEAN)",
    "{isnan|isinf|isfinite}({float})",
    "{text} {LIKE|ILIKE|NOT LIKE} {pattern}",
    "{text} {LIKE|ILIKE} {text}",
    "{text} LIKE {pattern} ESCAPE {'b'|'!'}",
    "{contains|starts_with|ends_with}({text}, {needle})",
    "{regexp_matches|regexp_full_match}({text}, {regexp})",
  ],
  text: [
    "CAST({left} AS VARCHAR)",
    "{text} || {left}",
    "concat({text}, NULL, {left})",
    "concat_ws({needle}, {text}, {int}, {text})",
    "substring({text}, {small})",
    "substring({text}, {small}, {small})",
    "{left|right|repeat}({text}, {small})",
    "{upper|lower|trim|ltrim|rtrim|reverse}({text})",
    "{trim|ltrim|rtrim}({text}, {needle})",
    "replace({text}, {needle}, {needle})",
    "{lpad|rpad}({text}, CAST({small} AS INTEGER), {needle})",
    "split_part({text}, {needle}, {small})",
    "regexp_replace({text}, {regexp}, {'<\\0>'|''}{|, 'g'|, 'i'})",
    "regexp_extract({text}, {regexp}{|, 1})",
    "{dayname|monthname}({moment})",
    "strftime({date}, '%a %-d %b %Y %j %U %W %V %u')",
    "strftime(CAST({timestamp} AS TIMESTAMP), '%c %I%p %f %g')",
  ],
  blob: ["{blob} || {blob}"],
  date: [
    "{date} {+|-} CAST({int} // 3 AS INTEGER)",
    "CAST({moment} AS DATE)",
    "last_day({moment})",
    "make_date({1900|2000|2023|-5}, {small}, {small} + 20)",
    "TRY_CAST({text} AS DATE)",
  ],
  time: ["{time} {+|-} {interval}", "make_time({small}, {small}, double0 + 30)"],
  timestamp: [
    "{moment} {+|-} {interval}",
    "{date} + {time}",
    "date_trunc('{dayPart}', {moment})",
    "{CAST|TRY_CAST}({date} AS {type})",
    "{epoch_ms|make_timestamp}(CAST({int} AS BIGINT) // 2)",
    "to_timestamp(double0 * {1|1e-5|123456.789})",
  ],
  interval: [
    "{interval} {+|-} {interval}",
    "-{interval}",
    "interval0 {*|/} {small}",
    "interval0 * {0.5|-1.25|3.3}",
    "CAST({moment} AS TIMESTAMP) - CAST({moment} AS TIMESTAMP)",
    "to_{years|months|weeks|days|hours|seconds|microseconds}({small})",
    "date_trunc('{part}', {interval})",
  ],
};

const quote = (text: string) => `'${text.replaceAll("'", "''")}'`;

/** A table `t` with a row number `id` and columns of every type, and a source of expressions over it. */
export function randomTable(seed: number) {
  const random = randomSource(seed);
  const { below, pick } = random;
  const columns = Object.entries(TYPES).flatMap(([family, types]) =>
    Object.entries(types).flatMap(([type, kinds]) =>
      kinds(random).map((value, i) => {
        const nullShare = pick([0, 1, 1, 3]);
        const cells = Array.from({ length: ROW_COUNT }, () => (below(8) < nullShare ? "NULL" : quote(value())));
        return { name: `${type.toLowerCase().replace(/\W+/g, "_")}${i}`, family, type, value, cells };
      }),
    ),
  );
  const rows = Array.from({ length: ROW_COUNT }, (_, id) => `(${id}, ${columns.map(({ cells }) => cells[id])})`);
  const create = `CREATE OR REPLACE TABLE t AS SELECT id, ${columns.map(({ name, type }) => `${name}::${type} AS ${name}`)}
    FROM (VALUES ${rows}) AS written(id, ${columns.map(({ name }) => name)})`;

  const columnOf = (family: string) => pick(columns.filter((column) => column.family === family));
  const constantOf = ({ value, type }: (typeof columns)[number]) => `${quote(value())}::${type}`;

  function leaf(family: string): string {
    if (below(5)) return columnOf(family).name;
    if (family === "int" && below(2)) return `(${pick([0, 1, -1, 2, 100, 1000, 5e9])})`;
    return family === "decimal" && below(2) ? pick(["0.5", "1.00", "12.345"]) : constantOf(columnOf(family));
  }

  /** Never a computed constant: if that is NULL, DuckDB drops the call around it, with its errors and its type. */
  function operand(family: string, depth: number): string {
    const found = expression(family, depth);
    return depth === 0 || columns.some(({ name }) => found.includes(name)) ? found : operand(family, depth);
  }

  function expression(family: string, depth: number): string {
    if (depth === 0) return leaf(family);
    const inner = (of: string) => operand(of, below(depth));
    const compared = pick(FAMILIES);
    const several = (pieces: string[], most: number) =>
      Array.from({ length: below(most) }, () => pick(pieces)).join("");
    const holes: Record<string, () => string> = {
      same: () => inner(family),
      left: () => inner(compared),
      right: () => inner(compared),
      number: () => inner(pick(["int", "decimal", "float"])),
      moment: () => inner(pick(["date", "timestamp"])),
      type: () => pick(Object.keys(TYPES[family]!)),
      part: () => pick(PARTS),
      dayPart: () => pick(DAY_PARTS),
      small: () => (below(2) ? `(${below(24) - 6})` : pick(["(tinyint0 % 20)", "(smallint2 % 30)", "(id - 9)"])),
      needle: () => (below(3) ? quote(several(["a", "b", ",", "é", " ", "aaaaaaaa"], 4)) : inner("text")),
      pattern: () => quote(several(["%", "%", "%", "a", "b", "_", "é", "A", "aaaaaaaaa"], 6) + pick(["%", "a", "_"])),
      regexp: () => quote(pick(["a+", "(a|é)b", "^.", "[^a]*", "(b*)", "\\s|,", ".$", "(.)(.)"])),
      list() {
        const column = columnOf(compared);
        const item = () => (below(2) ? constantOf(column) : `${pick(column.cells)}::${column.type}`);
        return Array.from({ length: pick([3, 14, 40]) }, item).join(", ");
      },
    };
    // DuckDB's greatest and least order intervals wrongly, and may keep either of two zeros.
    const extreme = `{greatest|least}({same}, {same}, {same})${family === "float" ? " + 0" : ""}`;
    const shared = family === "interval" ? ANY_FAMILY : [...ANY_FAMILY, extreme];
    const fill = (hole: string) =>
      hole.includes("|") ? pick(hole.split("|")) : hole in holes ? holes[hole]!() : inner(hole);
    return `(${pick(below(4) ? FORMS[family]! : shared).replace(/\{(.*?)\}/g, (_, hole) => fill(hole))})`;
  }

  const WEIGHTED = [...FAMILIES, "int", "int", "int", "bool", "bool", "bool", "text", "text", "decimal", "float"];
  return { create, columns, random, expression: () => expression(pick(WEIGHTED), 1 + below(3)) };
}
