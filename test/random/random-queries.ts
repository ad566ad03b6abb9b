// Random queries whose rows do not depend on any order that SQL leaves open. Every table has integers a and b, and text s.

const SIZES = { none: 0, one: 1, small: 5, medium: 11, large: 23, changed: 14 };

export const CREATE_TABLES = [
  ...Object.entries(SIZES).map(
    ([name, rows]) => `CREATE TABLE ${name} AS
      SELECT nullif(range * 7 % 5, 4)::INT AS a, CASE WHEN range % 3 <> 1 THEN (range * range + ${rows}) % 6 END AS b,
        CASE (range + ${rows}) % 5 WHEN 0 THEN NULL WHEN 1 THEN '' WHEN 2 THEN 'a text too long to be inline' ELSE 'v' || range % 3 END AS s
      FROM range(${rows})`,
  ),
  "DELETE FROM changed WHERE a = 1",
  "UPDATE changed SET b = b + 300, s = 'new' WHERE a = 2",
  "INSERT INTO changed VALUES (NULL, NULL, NULL), (-7, 2, 'v1')",
].join(";");

const TABLES = ["none", "one", "changed", ...["small", "medium", "large"].flatMap((name) => [name, name, name])];
const JOINS = ["", "", "", "LEFT", "LEFT", "RIGHT", "FULL", "SEMI", "ANTI", "CROSS", "LATERAL"];
const COMPARISONS = ["=", "=", "<>", "<", "<=", ">", ">="];
/** Subqueries and joins that one query may have, which keeps its result small. */
const BUDGET = 6;

class Generator {
  aliases = 0;
  budget = BUDGET;
  commonTables = [];

  constructor(seed) {
    this.state = Math.imul(seed + 1, 0x9e3779b1);
  }

  below(count) {
    this.state = (Math.imul(this.state, 1664525) + 1013904223) >>> 0;
    return Math.floor((this.state / 2 ** 32) * count);
  }

  /** One of the choices, which is called if it is a function. */
  pick(...choices) {
    const choice = choices[this.below(choices.length)];
    return typeof choice === "function" ? choice() : choice;
  }

  /** With one chance in `odds`, while the budget lasts. */
  spends(odds) {
    return this.below(odds) === 0 && this.budget-- > 0;
  }

  /** `scope` has the aliases in reach, those of the nearest query twice. */
  column(scope, names = ["a", "b"]) {
    return `${this.pick(...scope)}.${this.pick(...names)}`;
  }

  number(scope) {
    if (this.spends(14)) return this.scalarSubquery(scope);
    const column = () => this.column(scope);
    if (this.below(3) > 0) return column();
    return this.pick(
      () => `(${column()} ${this.pick("+", "-")} ${this.pick(column, 1, 2)})`,
      () => `coalesce(${column()}, ${this.pick(column, 0, 3)})`,
      () =>
        `CASE WHEN ${this.condition(scope)} THEN ${this.pick(column, 1)} ${this.pick("", () => `ELSE ${column()}`)} END`,
      () => `nullif(${column()}, ${this.below(3)})`,
      () => `${column()} % 2`,
      () => `length(${this.column(scope, ["s"])})`,
    );
  }

  text(scope) {
    const column = () => this.column(scope, ["s"]);
    return this.pick(
      column,
      column,
      column,
      () => `coalesce(${column()}, 'v0')`,
      () => `('v' || ${this.column(scope)})`,
    );
  }

  scalarSubquery(outer) {
    const { from, scope, own } = this.rows(outer);
    return this.pick(
      () => `(SELECT ${this.aggregate(own)} ${from})`,
      () => `(SELECT ${this.aggregate(own)} + ${this.column(outer)} ${from} HAVING count(*) <> 1)`,
      () => `(SELECT ${this.number(scope)} AS x ${from} ORDER BY x LIMIT 1 ${this.pick("", "OFFSET 1")})`,
    );
  }

  subqueryCondition(outer) {
    const query = () => this.query(outer);
    const values = () => `(SELECT ${this.pick("a", "b")} FROM (${query()}))`;
    return this.pick(
      () => `${this.pick("", "NOT")} EXISTS (${query()})`,
      () => `${this.number(outer)} ${this.pick("", "NOT")} IN ${values()}`,
      () => `${this.number(outer)} ${this.pick(...COMPARISONS)} ${this.pick("ANY", "ALL")} ${values()}`,
    );
  }

  condition(scope) {
    if (this.spends(6)) return this.subqueryCondition(scope);
    const [number, condition] = [() => this.number(scope), () => this.condition(scope)];
    const comparison = () =>
      `${number()} ${this.pick(...COMPARISONS)} ${this.pick(number, number, this.below(4), "1.5")}`;
    const equality = () => `${this.column(scope)} = ${this.column(scope)}`;
    if (this.below(4) > 0) {
      return this.pick(
        comparison,
        comparison,
        equality,
        equality,
        () => `${number()} IS ${this.pick("", "NOT")} NULL`,
        () => `${number()} IS ${this.pick("", "NOT")} DISTINCT FROM ${number()}`,
        () => `${number()} ${this.pick("", "NOT")} IN (1, ${this.pick(number, "NULL", "2, 3")})`,
        () => `${this.text(scope)} ${this.pick("=", "<", "<>")} ${this.pick(() => this.text(scope), "'v1'")}`,
      );
    }
    return this.pick(
      () => `${condition()} AND ${condition()}`,
      () => `(${condition()} OR ${condition()})`,
      () => `NOT (${condition()})`,
      () => ((common) => `(${common} AND ${comparison()} OR ${comparison()} AND ${common})`)(equality()),
    );
  }

  /** Its arguments name the query's own tables, so that it is that query's aggregate. */
  aggregate(own) {
    const column = () => this.column(own);
    const call = this.pick(
      "count(*)",
      () => `${this.pick("count", "sum", "min", "max")}(${column()})`,
      () => `${this.pick("count", "sum")}(DISTINCT ${column()})`,
      () => `sum(${column()} + ${column()})`,
      () => `quantile_disc(${column()}, 0.5)`,
    );
    return this.below(5) === 0 ? `${call} FILTER (WHERE ${column()} > 1)` : call;
  }

  window(own) {
    const partition = this.pick(
      "",
      () => `PARTITION BY ${this.column(own)}`,
      () => `PARTITION BY ${this.text(own)}`,
    );
    const direction = () => this.pick("", "DESC", "NULLS FIRST");
    const order = `ORDER BY ${this.column(own)} ${direction()}`;
    const frame = () =>
      `${this.pick("RANGE", "GROUPS")} BETWEEN ${this.pick("UNBOUNDED PRECEDING", "1 PRECEDING", "CURRENT ROW")} ` +
      `AND ${this.pick("CURRENT ROW", "2 FOLLOWING", "UNBOUNDED FOLLOWING")} ${this.pick("", "", "EXCLUDE CURRENT ROW", "EXCLUDE GROUP", "EXCLUDE TIES")}`;
    // Rows that tie in every column cannot be told apart.
    const total = () =>
      `ORDER BY ${own.flatMap((table) => ["b", "s", "a"].map((name) => `${table}.${name} ${direction()}`)).join()}`;
    return this.pick(
      () => `${this.pick("rank()", "dense_rank()")} OVER (${partition} ${order})`,
      () => `${this.aggregate(own)} OVER (${partition} ${this.pick("", order, () => `${order} ${frame()}`)})`,
      () =>
        `${this.pick("row_number()", "ntile(3)", `lag(${this.column(own)})`, `lead(${this.column(own)}, 2, 9)`)} OVER (${partition} ${total()})`,
      () =>
        `${this.aggregate(own)} OVER (${partition} ${total()} ROWS BETWEEN ${this.below(3)} PRECEDING AND 1 FOLLOWING)`,
    );
  }

  table(outer) {
    if (this.spends(4)) return `(${this.query(outer)})`;
    return this.pick(...TABLES, ...this.commonTables.flatMap((name) => Array(8).fill(name)));
  }

  /** FROM and WHERE. */
  rows(outer) {
    const own = [`t${this.aliases++}`];
    let from = `FROM ${this.table(outer)} ${own[0]}`;
    while (own.length < 3 && this.spends(2)) {
      const [type, alias] = [this.pick(...JOINS), `t${this.aliases++}`];
      const table = type === "LATERAL" ? `LATERAL (${this.query([...own, ...own, ...outer])})` : this.table(outer);
      const key = () => `${this.column(own)} = ${this.column([alias])}`;
      const other = () => this.condition([...own, alias, alias, ...(type === "" ? outer : [])]);
      const on = this.pick(key, key, other, () => `${key()} AND ${other()}`);
      if (type === "CROSS") from += ` CROSS JOIN ${table} ${alias}`;
      else if (type === "LATERAL") from += ` ${this.pick("", "LEFT")} JOIN ${table} ${alias} ON true`;
      else from += ` ${type} JOIN ${table} ${alias} ON ${on}`;
      if (type !== "SEMI" && type !== "ANTI") own.push(alias);
    }
    const scope = [...own, ...own, ...outer];
    const correlation = outer.length > 0 && this.below(2) === 0 ? [`${this.column(own)} = ${this.column(outer)}`] : [];
    const terms = [...correlation, ...(this.below(3) > 0 ? [this.condition(scope)] : [])];
    return { from: terms.length > 0 ? `${from} WHERE ${terms.join(" AND ")}` : from, scope, own };
  }

  select(outer) {
    const { from, scope, own } = this.rows(outer);
    const items = (a, b, s) =>
      `SELECT ${this.pick("", "", "", "DISTINCT")} (${a})::BIGINT AS a, (${b})::BIGINT AS b, ${s} AS s`;
    const [key, name] = [this.column(own), this.column(own, ["s"])];
    const plain = () =>
      `${items(
        this.number(scope),
        this.pick(() => this.number(scope), 2),
        this.text(scope),
      )} ${from}`;
    const having = () =>
      this.pick(
        "",
        "",
        () => `HAVING ${this.pick(key, () => this.aggregate(own))} ${this.pick("> 1", "IS NULL", "<> 2")}`,
      );
    const groups = () =>
      this.pick(`${key}, ${name}`, `${key}, ${name}`, `ROLLUP (${key}, ${name})`, `CUBE (${key}, ${name})`);
    return this.pick(
      plain,
      plain,
      plain,
      () => `${items(key, this.aggregate(own), name)} ${from} GROUP BY ${groups()} ${having()}`,
      () => `${items(key, this.aggregate(own), `max(${name})`)} ${from} GROUP BY ${key} ${having()}`,
      () => `${items(this.aggregate(own), this.aggregate(own), `min(${name})`)} ${from}`,
      () => `${items(key, this.window(own), name)} ${from}`,
      () =>
        `${items(key, this.column(own), name)} ${from} QUALIFY ${this.window(own)} ${this.pick("= 1", "<= 2", "> 1")}`,
    );
  }

  query(outer = []) {
    const select = () => this.select(outer);
    if (!this.spends(4)) return select();
    return this.pick(
      () => `(${select()}) ${this.pick("UNION", "INTERSECT", "EXCEPT")} ${this.pick("", "ALL")} (${select()})`,
      () => `${select()} ORDER BY 2 DESC, 1, 3 LIMIT ${this.below(5)} ${this.pick("", "OFFSET 1")}`,
      () => this.withClause(select(), "WITH", select),
      () => {
        const step = `SELECT r.a + 1, n.b, n.s FROM w${this.commonTables.length} r JOIN small n ON n.a = r.a`;
        return this.withClause(`(${select()}) UNION ${this.pick("", "ALL")} ${step}`, "WITH RECURSIVE", select);
      },
    );
  }

  withClause(definition, keyword, body) {
    const name = `w${this.commonTables.length}`;
    this.commonTables.push(name);
    const text = `${keyword} ${name} AS (${definition}) ${body()}`;
    this.commonTables.pop();
    return text;
  }
}

export function randomQuery(seed) {
  return new Generator(seed).query();
}
