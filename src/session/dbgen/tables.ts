import { RandomSql, wordAt } from "./random.ts";
import * as words from "./words.ts";

const SUPPLIERS_PER_PART = 4;
const MAX_LINES = 7;
const FIRST_ORDER_DATE = "DATE '1992-01-01'";
/** Until 1998-08-02, so that the last goods arrive within that year. */
const ORDER_DAYS = 2406;
const TODAY = "DATE '1995-06-17'";

type Sizes = Readonly<
  Record<"regions" | "nations" | "suppliers" | "customers" | "parts" | "orders" | "clerks", number>
>;

/** The query that gives each TPC-H table at a scale factor, by section 4.2 of the specification and in key order. */
export function tpchQueries(scale: number): Record<string, string> {
  const rows = (atScaleOne: number, least = 1): number =>
    scale === 0 ? 0 : Math.max(least, Math.round(atScaleOne * scale));
  const sizes: Sizes = {
    regions: rows(0, words.REGIONS.length),
    nations: rows(0, words.NATIONS.length),
    suppliers: rows(10_000, SUPPLIERS_PER_PART),
    customers: rows(150_000),
    parts: rows(200_000),
    orders: rows(1_500_000),
    clerks: rows(1000, 1000),
  };
  const tables = { region, nation, supplier, customer, part, partsupp, orders, lineitem };
  return Object.fromEntries(Object.entries(tables).map(([name, query]) => [name, query(sizes)]));
}

function keys(name: string, count: number): string {
  return `range(1, ${count + 1}) AS keys(${name})`;
}

function numbered(prefix: string, number: string): string {
  return `'${prefix}#' || lpad(${number}::VARCHAR, 9, '0')`;
}

function retailPrice(partKey: string): string {
  return `((90000 + ${partKey} // 10 % 20001 + 100 * (${partKey} % 1000)) * 0.01)::DECIMAL(15, 2)`;
}

/** With few suppliers, the specification's drift can give a part the same one twice. It is then left out. */
function supplierOf({ suppliers, parts }: Sizes, partKey: string, which: string): string {
  const step = Math.floor(suppliers / SUPPLIERS_PER_PART);
  const steps = Array.from({ length: Math.ceil(parts / suppliers) }, (_, drift) => step + drift);
  const repeats = steps.some((by) => (2 * by) % suppliers === 0 || (3 * by) % suppliers === 0);
  const drift = repeats ? "0" : `(${partKey} - 1) // ${suppliers}`;
  return `(${partKey} + ${which} * (${step} + ${drift})) % ${suppliers} + 1`;
}

function region({ regions }: Sizes): string {
  const rng = new RandomSql("n", 1);
  return `SELECT n::INTEGER AS r_regionkey, ${wordAt(words.REGIONS, "n")} AS r_name, ${rng.comment(31, 115)} AS r_comment
    FROM range(${regions}) AS keys(n)`;
}

function nation({ nations }: Sizes): string {
  const rng = new RandomSql("n", 2);
  return `SELECT n::INTEGER AS n_nationkey, ${wordAt(words.NATIONS, "n")} AS n_name,
      ${wordAt(words.REGION_OF_NATION.map(String), "n")}::INTEGER AS n_regionkey, ${rng.comment(31, 114)} AS n_comment
    FROM range(${nations}) AS keys(n)`;
}

/** The columns that suppliers and customers share. */
function account(rng: RandomSql, prefix: string, title: string, key: string): string {
  return `${key}, ${numbered(title, key)} AS ${prefix}_name, ${rng.address()} AS ${prefix}_address,
    ${rng.integer(0, words.NATIONS.length - 1)}::INTEGER AS ${prefix}_nationkey,
    ${rng.phone(`${prefix}_nationkey`)} AS ${prefix}_phone, ${rng.cents(-99_999, 999_999)} AS ${prefix}_acctbal`;
}

/** Of each 2,000 suppliers, one has complaints and one is recommended. */
function supplier({ suppliers }: Sizes): string {
  const rng = new RandomSql("s_suppkey", 3);
  const remark = (verdict: string): string => `concat('Customer ', ${rng.comment(5, 80)}, ' ${verdict}')`;
  return `SELECT ${account(rng, "s", "Supplier", "s_suppkey")},
      CASE s_suppkey % 2000 WHEN 58 THEN ${remark("Complaints")} WHEN 85 THEN ${remark("Recommends")}
        ELSE ${rng.comment(25, 100)} END AS s_comment
    FROM ${keys("s_suppkey", suppliers)}`;
}

function customer({ customers }: Sizes): string {
  const rng = new RandomSql("c_custkey", 4);
  return `SELECT ${account(rng, "c", "Customer", "c_custkey")},
      ${rng.word(words.SEGMENTS)} AS c_mktsegment, ${rng.comment(29, 116)} AS c_comment
    FROM ${keys("c_custkey", customers)}`;
}

function part({ parts }: Sizes): string {
  const rng = new RandomSql("p_partkey", 5);
  const maker = rng.integer(1, 5);
  return `SELECT p_partkey, ${rng.differentWords(words.COLOURS, 5)} AS p_name,
      concat('Manufacturer#', ${maker}) AS p_mfgr, concat('Brand#', ${maker}, ${rng.integer(1, 5)}) AS p_brand,
      ${rng.phrase(words.TYPE_SYLLABLES)} AS p_type, ${rng.integer(1, 50)}::INTEGER AS p_size,
      ${rng.phrase(words.CONTAINER_SYLLABLES)} AS p_container, ${retailPrice("p_partkey")} AS p_retailprice,
      ${rng.comment(5, 22)} AS p_comment
    FROM ${keys("p_partkey", parts)}`;
}

function partsupp(sizes: Sizes): string {
  const rng = new RandomSql("n", 6);
  return `SELECT n // ${SUPPLIERS_PER_PART} + 1 AS ps_partkey,
      ${supplierOf(sizes, "ps_partkey", `(n % ${SUPPLIERS_PER_PART})`)} AS ps_suppkey,
      ${rng.integer(1, 9999)} AS ps_availqty, ${rng.cents(100, 100_000)} AS ps_supplycost,
      ${rng.comment(49, 198)} AS ps_comment
    FROM range(${sizes.parts * SUPPLIERS_PER_PART}) AS keys(n)`;
}

/** What an order and its lines must agree on, given the order's `ordinal`. Only 8 of each 32 keys are used. */
function orderHead(): { key: string; date: string; lineCount: string } {
  const rng = new RandomSql("ordinal", 7);
  return {
    key: "ordinal // 8 * 32 + ordinal % 8",
    date: `${FIRST_ORDER_DATE} + ${rng.integer(0, ORDER_DAYS - 1)}::INTEGER`,
    lineCount: rng.integer(1, MAX_LINES),
  };
}

/** The part of each line that its order sums up. Every order has a slot for each line that it might have. */
function lines({ orders, parts }: Sizes): string {
  const rng = new RandomSql("slot", 8);
  const { date, lineCount } = orderHead();
  return `(
    SELECT slot, ordinal, l_linenumber, ${date} AS ordered, ${rng.integer(1, parts)} AS l_partkey,
      ${rng.integer(1, 50)}::DECIMAL(15, 2) AS l_quantity,
      (l_quantity * ${retailPrice("l_partkey")})::DECIMAL(15, 2) AS l_extendedprice,
      ${rng.cents(0, 10)} AS l_discount, ${rng.cents(0, 8)} AS l_tax,
      ordered + ${rng.integer(1, 121)}::INTEGER AS l_shipdate, l_shipdate > ${TODAY} AS is_open
    FROM (
      SELECT slot, slot // ${MAX_LINES} + 1 AS ordinal, slot % ${MAX_LINES} + 1 AS l_linenumber
      FROM range(${orders * MAX_LINES}) AS slots(slot)
    )
    WHERE l_linenumber <= ${lineCount}
  )`;
}

/** Customers whose key is a multiple of three never order. */
function orders(sizes: Sizes): string {
  const rng = new RandomSql("ordinal", 9);
  const { key, date } = orderHead();
  const buyer = rng.integer(0, sizes.customers - Math.floor(sizes.customers / 3) - 1);
  return `SELECT ${key} AS o_orderkey, ${buyer} * 3 // 2 + 1 AS o_custkey,
      CASE WHEN all_open THEN 'O' WHEN any_open THEN 'P' ELSE 'F' END AS o_orderstatus,
      total::DECIMAL(15, 2) AS o_totalprice, ${date} AS o_orderdate, ${rng.word(words.PRIORITIES)} AS o_orderpriority,
      ${numbered("Clerk", rng.integer(1, sizes.clerks))} AS o_clerk, 0 AS o_shippriority,
      ${rng.comment(19, 78)} AS o_comment
    FROM ${keys("ordinal", sizes.orders)}
    LEFT JOIN (
      SELECT ordinal, bool_and(is_open) AS all_open, bool_or(is_open) AS any_open,
        sum(l_extendedprice * (1 + l_tax) * (1 - l_discount)) AS total
      FROM ${lines(sizes)} GROUP BY ordinal
    ) USING (ordinal)`;
}

function lineitem(sizes: Sizes): string {
  const rng = new RandomSql("slot", 10);
  const received = `l_shipdate + ${rng.integer(1, 30)}::INTEGER`;
  return `SELECT ${orderHead().key} AS l_orderkey, l_partkey,
      ${supplierOf(sizes, "l_partkey", rng.integer(0, SUPPLIERS_PER_PART - 1))} AS l_suppkey,
      l_linenumber, l_quantity, l_extendedprice, l_discount, l_tax,
      CASE WHEN ${received} > ${TODAY} THEN 'N' WHEN ${rng.integer(0, 1)} = 0 THEN 'R' ELSE 'A' END AS l_returnflag,
      CASE WHEN is_open THEN 'O' ELSE 'F' END AS l_linestatus,
      l_shipdate, ordered + ${rng.integer(30, 90)}::INTEGER AS l_commitdate, ${received} AS l_receiptdate,
      ${rng.word(words.INSTRUCTIONS)} AS l_shipinstruct, ${rng.word(words.MODES)} AS l_shipmode,
      ${rng.comment(10, 43)} AS l_comment
    FROM ${lines(sizes)}`;
}
