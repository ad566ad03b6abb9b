import { Table } from "../../../storage/table/table.ts";
import { QueryError, type Span } from "../../../types/diagnostic.ts";
import { quoteName } from "../../../types/names/keywords.ts";
import { type Field, NULL, type SqlType } from "../../../types/sql-type.ts";
import { bindQuery } from "../bind/binder.ts";
import type { BindContext } from "../context.ts";
import { Cursor } from "../parse/cursor.ts";
import { parseQuery } from "../parse/query.ts";
import { commonTableItemsOf, selectItemsOf, type TableItem, tableItemsOf } from "./items.ts";
import { type Block, blocksOf, type Clause, type Group, isIdentifier, keyAt, type Node } from "./outline.ts";

export interface Source {
  readonly name: string | undefined;
  /** A column whose type is not known has the type NULL. */
  readonly fields: readonly Field[];
}

/** The names that a part of a statement can use. */
export interface Visible {
  /** By their names in lower case. */
  readonly commonTables: ReadonlyMap<string, Source>;
  /** The tables of its own query, and then of each query around that. */
  readonly levels: readonly (readonly Source[])[];
}

export function within(outer: Visible, sources: readonly Source[]): Visible {
  return { ...outer, levels: [sources, ...outer.levels] };
}

/**
 * Finds the columns of the parts of a statement that does not parse as a whole. Each part is given to the binder by
 * itself, with empty tables in place of those that it reads. What will not bind is taken apart further.
 */
export class ColumnFinder {
  private readonly text: string;
  private readonly context: BindContext;
  private readonly caret: Span;

  constructor(text: string, context: BindContext, caret: Span) {
    this.text = text;
    this.context = context;
    this.caret = caret;
  }

  holdsCaret(nodes: readonly Span[]): boolean {
    return nodes.length > 0 && nodes[0]!.from <= this.caret.from && this.caret.to <= nodes.at(-1)!.to;
  }

  /** Those before the caret, if it is in the clause. A recursive one sees itself. */
  async withCommonTables(clause: Clause, outer: Visible): Promise<Visible> {
    const commonTables = new Map(outer.commonTables);
    const visible = { ...outer, commonTables };
    for (const { name, columnNames, query } of commonTableItemsOf(clause)) {
      const isOwn = this.holdsCaret([query]);
      if (isOwn && keyAt(clause.nodes, 1) !== "recursive") break;
      commonTables.set(name.toLowerCase(), { name, fields: renamed(await this.ofQuery(query, visible), columnNames) });
      if (isOwn) break;
    }
    return visible;
  }

  /** With `end`, only the tables that end before it. */
  async sourcesOf(block: Block, outer: Visible, end = Infinity): Promise<Source[]> {
    const sources: Source[] = [];
    for (const item of tableItemsOf(block).filter(({ body }) => body.at(-1)!.to < end))
      sources.push({ name: item.name, fields: await this.ofTable(item, within(outer, sources)) });
    return sources;
  }

  async outputsOf(block: Block, outer: Visible): Promise<Field[]> {
    const sources = await this.sourcesOf(block, outer);
    const items = selectItemsOf(block);
    if (items.length === 0) return sources.flatMap(({ fields }) => fields);
    const list = block.find(({ key }) => key === "select")!.nodes.slice(1);
    const whole = await this.ofExpression(list, within(outer, sources));
    if (whole) return whole;
    const outputs: (readonly Field[])[] = [];
    for (const { expression, alias } of items) {
      const bound = await this.ofExpression(expression, within(outer, sources));
      const last = expression.at(-1);
      const name = alias ?? (bound || !isIdentifier(last) ? undefined : last.text);
      outputs.push(renamed(bound ?? [], name ? [name] : []));
    }
    return outputs.flat();
  }

  async typeOf(expression: readonly Node[], visible: Visible): Promise<SqlType> {
    return (await this.ofExpression(expression, visible))?.[0]?.type ?? NULL;
  }

  private async ofExpression(
    expression: readonly Node[],
    { levels, commonTables }: Visible,
  ): Promise<Field[] | undefined> {
    for (const sources of expression.length > 0 ? levels : []) {
      const fields = await this.bind(this.textOf(expression), sources, [], commonTables);
      if (fields) return fields;
    }
    return undefined;
  }

  private async ofTable({ nodes, body, columnNames }: TableItem, visible: Visible): Promise<Field[]> {
    for (const written of new Set([this.textOf(nodes), this.textOf(body)])) {
      // Only a call or a subquery can read the tables to its left.
      for (const left of [[], ...(body.at(-1)!.kind === "group" || body.length > 1 ? visible.levels : [])]) {
        const fields = await this.bind("*", left, [written], visible.commonTables);
        if (fields) return renamed(fields.slice(left.flatMap((source) => source.fields).length), columnNames);
      }
    }
    const [first] = body;
    return renamed(first?.kind === "group" ? await this.ofBrokenQuery(first, visible) : [], columnNames);
  }

  private async ofQuery(query: Group, visible: Visible): Promise<Field[]> {
    const fields = await this.bind("*", [], [this.textOf([query])], visible.commonTables);
    return fields ?? this.ofBrokenQuery(query, visible);
  }

  /** Its first SELECT names its columns. */
  private async ofBrokenQuery(query: Group, outer: Visible): Promise<Field[]> {
    let visible = outer;
    for (const block of blocksOf(query.nodes)) {
      if (block[0]?.key === "with") visible = await this.withCommonTables(block[0], visible);
      else if (block.some(({ key }) => key === "select" || key === "from")) return this.outputsOf(block, visible);
    }
    return [];
  }

  private async bind(
    items: string,
    sources: readonly Source[],
    written: readonly string[],
    commonTables: Visible["commonTables"],
  ): Promise<Field[] | undefined> {
    const standIns = new Map(commonTables);
    const from = sources.flatMap((source, index) => {
      standIns.set(`#${index}`, source);
      return source.fields.length === 0 ? [] : `"#${index}" AS ${quoteName(source.name || `#${index}`)}`;
    });
    const lookup: BindContext["lookup"] = (name, path) => {
      const fields = path ? undefined : standIns.get(name.toLowerCase())?.fields;
      if (!fields) return this.context.lookup(name, path);
      const definition = { columns: [], constraints: [] };
      return { kind: "table", name, schema: "", relation: Table.empty(name, fields), definition };
    };
    try {
      const tables = [...from, ...written].join(", ");
      const cursor = new Cursor(`SELECT ${items}${tables && ` FROM ${tables}`}`);
      const query = parseQuery(cursor);
      if (cursor.peek().kind !== "end") return undefined;
      const { columns } = await bindQuery(query, { ...this.context, lookup });
      return columns.flatMap(({ name, type }) => (type.id === "OPAQUE" ? [] : { name, type }));
    } catch (error) {
      if (error instanceof QueryError) return undefined;
      throw error;
    }
  }

  private textOf(nodes: readonly Node[]): string {
    return this.text.slice(nodes[0]!.from, nodes.at(-1)!.to);
  }
}

function renamed(fields: readonly Field[], names: readonly string[]): Field[] {
  return [...names.map((name, i) => ({ name, type: fields[i]?.type ?? NULL })), ...fields.slice(names.length)];
}
