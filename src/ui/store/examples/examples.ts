import type { Draft } from "../state.ts";

export interface Example extends Draft {
  readonly summary: string;
}

/** Makes the tables that the examples read. */
export const SAMPLE_DATA = "CALL dbgen(sf = 0.01)";

export const FIRST_EXAMPLE: Example = {
  title: "Pricing summary",
  summary: "A filter, exact decimals and grouping",
  language: "sql",
  text: `-- What was shipped, by return flag and status, in the sample TPC-H tables.
SELECT l_returnflag AS flag,
       l_linestatus AS status,
       count(*) AS items,
       sum(l_quantity) AS quantity,
       sum(l_extendedprice * (1 - l_discount)) AS net,
       sum(l_extendedprice * (1 - l_discount) * (1 + l_tax)) AS charged,
       avg(l_discount) AS mean_discount
FROM lineitem
WHERE l_shipdate <= DATE '1998-09-02'
GROUP BY flag, status
ORDER BY flag, status;
`,
};

export const EXAMPLES: readonly Example[] = [
  FIRST_EXAMPLE,
  {
    title: "Cost of discounts",
    summary: "A chain of SIMD comparisons: see the Code tab",
    language: "sql",
    text: `-- What discounts on small orders cost in 1994.
SELECT sum(l_extendedprice * l_discount) AS given_away
FROM lineitem
WHERE l_shipdate BETWEEN DATE '1994-01-01' AND DATE '1994-12-31'
  AND l_discount >= 0.05
  AND l_quantity < 24;
`,
  },
  {
    title: "Revenue by nation",
    summary: "Four tables joined: see the Plan tab",
    language: "sql",
    text: `-- The ten nations whose customers spend the most.
SELECT n_name AS nation,
       count(DISTINCT o_orderkey) AS orders,
       sum(l_extendedprice * (1 - l_discount)) AS revenue
FROM lineitem
JOIN orders ON o_orderkey = l_orderkey
JOIN customer ON c_custkey = o_custkey
JOIN nation ON n_nationkey = c_nationkey
GROUP BY nation
ORDER BY revenue DESC
LIMIT 10;
`,
  },
  {
    title: "A hundred million numbers",
    summary: "Work for every core, with no table",
    language: "sql",
    text: `-- range() makes its rows as they are read.
SELECT n % 10 AS last_digit, count(*) AS numbers, sum(n) AS total
FROM range(100000000) AS numbers(n)
GROUP BY last_digit
ORDER BY last_digit;
`,
  },
  {
    title: "Athena in SQL",
    summary: "A program fused into a query's pipeline",
    language: "sql",
    text: `-- The program's free names are the columns in scope.
SELECT athena('net = l_extendedprice * (1 - l_discount);
               r = floor(log10(net));') AS magnitude,
       count(*) AS items
FROM lineitem
GROUP BY magnitude
ORDER BY magnitude;
`,
  },
  {
    title: "Folding and dead code",
    summary: "Watch the IR shrink to a constant",
    language: "dsl",
    text: `// Constants are folded, and what the
// result does not need is dropped.
unused = sqrt(2.0) * 100;
a = 2 * 3;
b = if(a > 5, a + 4, a - 4);
r = b * b + b * b;
`,
  },
  {
    title: "Lists and bitmaps",
    summary: "A chain of list functions in one SIMD loop",
    language: "dsl",
    text: `// The sum of the orders over 50, with
// no list made on the way.
prices = [9.5, 20.0, 4.25, 31.0];
counts = [2.0, 3.0, 20.0, 1.0];
sums = ListMul(prices, counts);
large = GenLargeBitmap(sums, 50.0);
r = Sum(FilterByBitmap(sums, large));
`,
  },
  {
    title: "A formula over a table",
    summary: "Runs once for each row of lineitem",
    language: "dsl",
    table: "lineitem",
    text: `// Free names are the table's columns.
kept = 1 - l_discount;
net = l_extendedprice * kept;
fee = if(l_quantity < 10, 4.5, 0.0);
due = round(net * (1 + l_tax) + fee);
`,
  },
  {
    title: "A pipeline with stores",
    summary: "Several columns out, and when",
    language: "dsl",
    table: "orders",
    text: `// Each store is a result column.
price = load(entry_arg, 3);
size = "small";
when price > 200000 {
  size = "large";
}
store(output, "key", o_orderkey);
store(output, "size", size);
`,
  },
  {
    title: "The X100 paper's example",
    summary: "As printed, on a view with its column names",
    language: "algebra",
    text: `-- For this text alone, lineitem is a view with the paper's column names.
lineitem = Scan(Table(lineitem), [
  shipdate = l_shipdate, discount = l_discount,
  extendedprice = l_extendedprice, returnflag = l_returnflag]);

Aggr(
  Project(
    Select(Table(lineitem), <(shipdate, date('1998-09-03'))),
    [discountprice = *(-(flt('1.0'), discount), extendedprice)]),
  [returnflag],
  [sum_disc_price = sum(discountprice)])
`,
  },
  {
    title: "Join and TopN",
    summary: "The five nations with the most customers",
    language: "algebra",
    text: `TopN(
  Aggr(
    Join(Table(customer), Table(nation), =(c_nationkey, n_nationkey)),
    [nation = n_name],
    [customers = count(), balance = sum(c_acctbal)]),
  [customers DESC, nation],
  5)
`,
  },
];
