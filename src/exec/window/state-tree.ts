import type { Stage } from "../../expr/stage.ts";
import type { Value } from "../../jit/value.ts";
import type { Address } from "../../storage/memory/memory.ts";
import { arrayAt, forEachSlice, SLICE_ITEMS, SlicePass, type Stretch } from "../pipeline/slices.ts";
import type { States } from "./states.ts";

const FAN_BITS = 4;
const FAN = 2 ** FAN_BITS;

/** A segment tree: level 1 has a state for each sixteen rows, and each level above for sixteen of those below. */
export class StateTree {
  private readonly states: States;
  /** An array of the levels' addresses. */
  private readonly levels: Address;

  private constructor(states: States) {
    this.states = states;
    this.levels = states.sheet.array(4, 32 / FAN_BITS);
  }

  /** It has only the levels that a stretch of `widest` rows can use. */
  static async of(states: States, widest: number): Promise<StateTree> {
    const { sheet, bytes } = states;
    const tree = new StateTree(states);
    const addLevel = (level: number): Address => {
      const nodes = sheet.array(bytes, sheet.count >>> (level * FAN_BITS));
      sheet.context.heap.setWord(tree.levels + 4 * level, nodes);
      return nodes;
    };
    const fill = (nodes: Value, { start, end }: Stretch, add: (node: Value, child: Value) => void): void =>
      nodes.b.for(start.shr(FAN_BITS), end.shr(FAN_BITS), (index) => {
        const [node, first] = [nodes.at(index, bytes), index.shl(FAN_BITS)];
        states.clear(node);
        nodes.b.for(first, first.add(FAN), (child) => add(node, child));
      });

    let below = addLevel(1);
    await forEachSlice(sheet, "tree_leaves", sheet.count, (stage, slice) =>
      fill(arrayAt(stage, below), slice, (node, position) => states.take(stage, node, position)),
    );
    const merging = new SlicePass<"nodes" | "below">(sheet, "tree_level", SLICE_ITEMS, (stage, slice, param) =>
      fill(param("nodes").to("ptr"), slice, (node, child) =>
        states.merge(stage, node, param("below").to("ptr").at(child, bytes)),
      ),
    );
    for (let level = 2; FAN ** level <= Math.min(widest, sheet.count); level++) {
      const nodes = addLevel(level);
      await merging.run(sheet.count >>> ((level - 1) * FAN_BITS), { nodes, below });
      below = nodes;
    }
    merging.close();
    return tree;
  }

  /** Takes the rows into `state` in their order, always by the largest node that fits. */
  fold(stage: Stage, state: Value, { start, end }: Stretch): void {
    const { b } = stage;
    const { states } = this;
    const next = b.variable(start);
    b.while(
      () => next.get().lt(end),
      () => {
        const fitting = b.i32(31).sub(end.sub(next.get()).unary("clz"));
        const bits = next.get().unary("ctz").min(fitting).and(-FAN_BITS);
        b.if(
          bits.eq(0),
          () => states.take(stage, state, next.get()),
          () => {
            const nodes = arrayAt(stage, this.levels).gather("ptr", bits.shr(Math.log2(FAN_BITS)));
            states.merge(stage, state, nodes.at(next.get().shr(bits), states.bytes));
          },
        );
        next.set(next.get().add(b.i32(1).shl(bits)));
      },
    );
  }
}
