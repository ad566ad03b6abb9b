import {
  type HTMLAttributes,
  type KeyboardEvent,
  type MouseEvent,
  type ReactNode,
  type RefObject,
  useEffect,
  useEffectEvent,
  useId,
  useLayoutEffect,
  useMemo,
  useRef,
  useState,
} from "react";
import { rowAfterKey } from "./list-keys.ts";
import { useSize } from "./use-size.ts";
import "./widgets.css";

const SPARE_ROWS = 6;

/** What a row must put on its element. */
export type RowProps = Pick<
  HTMLAttributes<HTMLElement>,
  "id" | "style" | "role" | "aria-selected" | "onClick" | "onDoubleClick"
>;

interface VirtualListProps<Item> extends Omit<HTMLAttributes<HTMLDivElement>, "children" | "onSelect"> {
  readonly ref?: RefObject<HTMLDivElement | null>;
  readonly role: "tree" | "grid";
  readonly items: readonly Item[];
  /** In pixels. Give the same function every time. */
  readonly heightOf: (item: Item) => number;
  /** The row that the keys move from, or -1. It is drawn wherever the list is scrolled to. */
  readonly selected: number;
  readonly onSelect: (index: number) => void;
  /** A click on a row, but for its buttons, selects it first. */
  readonly onRowClick?: (item: Item, isDouble: boolean) => void;
  /** Told which rows can be seen, with `to` exclusive. */
  readonly onView?: (from: number, to: number) => void;
  /** Stays at the top, and is as high as `headHeight`. */
  readonly head?: ReactNode;
  readonly headHeight?: number;
  readonly children: (item: Item, index: number, props: RowProps) => ReactNode;
}

/** A list that takes the focus as a whole, and draws only the rows near those in view. */
export function VirtualList<Item>(props: VirtualListProps<Item>): ReactNode {
  const {
    ref,
    role,
    items,
    heightOf,
    selected,
    onSelect,
    onRowClick,
    onView,
    head,
    headHeight = 0,
    children,
    ...attributes
  } = props;
  const [own, id] = [useRef<HTMLDivElement>(null), useId()];
  const list = ref ?? own;
  const height = Math.max(0, useSize(list).height - headHeight);
  const [scrollTop, setScrollTop] = useState(0);
  const tops = useMemo(() => {
    let top = 0;
    return [0, ...items.map((item) => (top += heightOf(item)))];
  }, [items, heightOf]);
  const rowsAbove = (y: number): number =>
    Math.max(
      0,
      tops.findLastIndex((top) => top <= y),
    );
  const from = rowsAbove(scrollTop);
  const to = height > 0 ? Math.min(items.length, rowsAbove(scrollTop + height - 1) + 1) : from;

  useEffect(() => onView?.(from, to), [onView, from, to]);

  const reveal = useEffectEvent(() => {
    if (selected < 0 || height === 0) return;
    const top = tops[selected]!;
    const bottom = tops[selected + 1]!;
    const now = list.current!.scrollTop;
    // After a jump, what follows the row matters more than what is above it.
    const isJump = top > now + height * 1.5;
    list.current!.scrollTo({ top: isJump ? top - height / 4 : Math.min(top, Math.max(now, bottom - height)) });
  });
  useLayoutEffect(() => reveal(), [selected, height]);

  const onKeyDown = (event: KeyboardEvent<HTMLDivElement>): void => {
    const row = rowAfterKey(event.key, selected, items.length, Math.max(1, to - from - 1));
    if (row === undefined) return attributes.onKeyDown?.(event);
    event.preventDefault();
    list.current!.focus();
    onSelect(row);
  };

  const onClick = (index: number, { type, target }: MouseEvent): void => {
    if ((target as Element).closest("button")) return;
    onSelect(index);
    onRowClick?.(items[index]!, type === "dblclick");
  };

  const first = Math.max(0, from - SPARE_ROWS);
  const end = Math.min(items.length, to + SPARE_ROWS);
  const drawn = Array.from({ length: Math.max(0, end - first) }, (_, i) => first + i);
  if (selected >= end) drawn.push(selected);
  else if (selected >= 0 && selected < first) drawn.unshift(selected);
  return (
    // oxlint-disable-next-line jsx-a11y/no-static-element-interactions -- its role is given
    <div
      {...attributes}
      ref={list}
      role={items.length > 0 ? role : "group"}
      className={`virtual-list ${attributes.className ?? ""}`}
      tabIndex={0}
      aria-activedescendant={selected < 0 ? undefined : id + selected}
      onScroll={({ currentTarget }) => setScrollTop(currentTarget.scrollTop)}
      onKeyDown={onKeyDown}
    >
      {head}
      <div className="virtual-rows" role="presentation" style={{ height: tops.at(-1) }}>
        {drawn.map((index) =>
          children(items[index]!, index, {
            id: id + index,
            style: { top: tops[index], height: tops[index + 1]! - tops[index]! },
            role: role === "tree" ? "treeitem" : "row",
            "aria-selected": index === selected,
            onClick: (event) => onClick(index, event),
            onDoubleClick: (event) => onClick(index, event),
          }),
        )}
      </div>
    </div>
  );
}
