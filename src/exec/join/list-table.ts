import type { Address } from "../../storage/memory/memory.ts";
import type { Pipeline } from "../pipeline/pipeline.ts";
import type { BuildSide } from "./build-side.ts";
import { type Chaining, isChained, visitRows } from "./row-passes.ts";
import type { HeadOf, JoinTable } from "./table.ts";

/** The table of a join without keys: one chain, in the order of the rows, which is made once something asks for it. */
export class ListTable implements JoinTable {
  readonly kind = "list";
  readonly keys = [];
  readonly side: BuildSide;
  readonly link: number;
  readonly followers: number;
  private readonly chaining: Chaining;
  private first: Promise<Address> | undefined;

  constructor(side: BuildSide, chaining: Chaining) {
    this.side = side;
    this.link = chaining.link;
    this.chaining = chaining;
    this.followers = Math.max(0, side.rowCount - 1);
  }

  async heads(pipeline: Pipeline): Promise<HeadOf> {
    const first = pipeline.frame.argument(await (this.first ??= this.chain()));
    return ({ stage }) => stage.pointer(first);
  }

  private async chain(): Promise<Address> {
    const { side, link } = this;
    const head = side.context.allocateZeroed(4);
    await visitRows(side, {
      name: "insert_list",
      variant: `${link}`,
      fields: this.chaining.withNullIn,
      args: { lastLink: head },
      isSerial: true,
      visit({ b, row, fields, cell }) {
        b.if(isChained(b, fields), () => {
          cell("lastLink").load("ptr").store(row);
          row.store(b.constant("ptr", 0), link);
          cell("lastLink").store(row.add(link));
        });
        return b.bool(false);
      },
    });
    return side.context.heap.word(head);
  }
}
