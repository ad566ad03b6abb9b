const ORDERS: Readonly<Record<string, string>> = {
  eq: "equal to",
  ne: "different from",
  lt: "less than",
  le: "at most",
  gt: "greater than",
  ge: "at least",
};

/** An instruction is named `shape.operation`. The first pattern to match its operation, less a sign, describes it. */
const FAMILIES: readonly (readonly [RegExp, string | ((...groups: string[]) => string)])[] = [
  [/^const$/, "Gives a constant"],
  [/^load$/, "Reads a value from memory"],
  [/^load(\d+)$/, (bits) => `Reads ${bits} bits from memory and widens them`],
  [/^load(\d+)_splat$/, (bits) => `Reads ${bits} bits from memory into every lane`],
  [/^load(\d+)_zero$/, (bits) => `Reads ${bits} bits from memory into the low lanes, and clears the others`],
  [/^store$/, "Writes a value to memory"],
  [/^store(\d+)(?:_lane)?$/, (bits) => `Writes the low ${bits} bits of a value to memory`],
  [/^copy$/, "Copies a run of bytes"],
  [/^fill$/, "Sets a run of bytes to one value"],
  [
    /^atomic\.rmw\.add$/,
    "Adds to a value in memory as one step that no other thread can split, and gives the old value",
  ],
  [/^atomic\.rmw\.or$/, "Sets bits in memory as one step that no other thread can split, and gives the old value"],
  [/^atomic\.rmw\.xchg$/, "Swaps a value with one in memory, as one step that no other thread can split"],
  [
    /^atomic\.rmw\.cmpxchg$/,
    "Replaces a value in memory if it is the expected one, as one step that no other thread can split",
  ],
  [/^eqz$/, "Tests whether a value is zero"],
  [/^(eq|ne|lt|le|gt|ge)$/, (order) => `Tests whether the first value is ${ORDERS[order]} the second`],
  [/^add$/, "Adds two values"],
  [/^sub$/, "Subtracts the second value from the first"],
  [/^mul$/, "Multiplies two values"],
  [/^div$/, "Divides the first value by the second, which is far slower than multiplying"],
  [/^rem$/, "Gives the remainder of a division, which is far slower than multiplying"],
  [/^(min|max)$/, (end) => `Gives the ${end === "min" ? "smaller" : "larger"} of two values, without a branch`],
  [/^abs$/, "Gives the absolute value"],
  [/^neg$/, "Changes the sign"],
  [/^sqrt$/, "Gives the square root"],
  [/^(ceil|floor)$/, (way) => `Rounds ${way === "ceil" ? "up" : "down"} to a whole number`],
  [/^trunc$/, "Rounds towards zero"],
  [/^nearest$/, "Rounds to the nearest whole number, and a tie to the even one"],
  [/^and$/, "Keeps the bits that are set in both values"],
  [/^andnot$/, "Keeps the bits of the first value that are clear in the second"],
  [/^or$/, "Keeps the bits that are set in either value"],
  [/^xor$/, "Keeps the bits in which two values differ"],
  [/^not$/, "Flips every bit"],
  [/^shl$/, "Shifts bits to the left, which multiplies by a power of two"],
  [/^shr$/, "Shifts bits to the right, which divides by a power of two"],
  [/^rotl$/, "Rotates bits to the left"],
  [/^(clz|ctz)$/, (end) => `Counts the zero bits ${end === "clz" ? "above the highest" : "below the lowest"} set bit`],
  [/^popcnt$/, "Counts the bits that are set"],
  [/^wrap_/, "Keeps the low 32 bits"],
  [/^extend(\d+)$/, (bits) => `Widens the low ${bits} bits`],
  [/^extend_(low|high)_/, (half) => `Widens the ${half} half of the lanes to twice their size`],
  [/^extend_/, "Widens a 32-bit integer"],
  [/^extmul_(low|high)_/, (half) => `Multiplies the ${half} halves of two vectors into lanes of twice the size`],
  [/^convert_/, "Turns an integer into the nearest float"],
  [/^trunc_sat_/, "Turns a float into an integer, rounding towards zero and stopping at the type's limits"],
  [/^demote_/, "Rounds a 64-bit float to 32 bits"],
  [/^promote_/, "Widens a 32-bit float"],
  [/^reinterpret_/, "Takes the same bits as another type"],
  [/^(?:to|from)_bits$/, "Takes an address as a number or back, which needs no code"],
  [/^splat$/, "Copies one value into every lane"],
  [/^extract_lane$/, "Takes one lane out of a vector"],
  [/^replace_lane$/, "Puts a value into one lane of a vector"],
  [/^shuffle$/, "Picks sixteen bytes out of two vectors, by a fixed pattern"],
  [/^swizzle$/, "Looks sixteen bytes up in a vector, by the indexes in another"],
  [/^bitselect$/, "Takes each bit from the first vector where the mask is set, and otherwise from the second"],
  [/^bitmask$/, "Gathers the top bit of each lane into an integer"],
  [/^any_true$/, "Tests whether any bit is set"],
];

/** The rest of the IR and of WAT. */
const STRUCTURE = new Map([
  ["function", "A function in the engine's IR. Each value is assigned once. A primitive's parameter is its frame"],
  ["func", "A WebAssembly function. Its instructions take their operands from a stack and leave their result on it"],
  ["local", "Declares variables, which the browser keeps in registers as far as they go"],
  ["local.get", "Puts a variable's value on the stack"],
  ["local.set", "Moves the top of the stack into a variable"],
  ["block", "Starts code that a branch can leave early"],
  ["loop", "Starts a loop. In the IR, the values in brackets are carried from one round to the next"],
  ["when", "Branches if the value is not zero. A branch that the CPU guesses wrongly costs many cycles"],
  ["if", "Runs the code up to its end if the top of the stack is not zero"],
  ["exit", "Leaves the block, and hands these values out of it"],
  ["repeat", "Starts the loop's next round with these values"],
  ["br", "Leaves a block or repeats a loop, this many levels further out"],
  ["br_if", "Leaves a block or repeats a loop, this many levels further out, if the top of the stack is not zero"],
  ["end", "Ends a block, a loop or an if"],
  ["}", "Ends a block, a loop or the function. The values after an arrow are those that its exits hand out"],
  ["select", "Gives the first value if the third is not zero, and otherwise the second, without a branch"],
  ["call", "Calls another generated function, or one that JavaScript supplies"],
  ["return", "Leaves the function"],
  ["unreachable", "Is never reached, as the call before it raises an error"],
]);

function describeShape(shape: string): string {
  const [, kind, bits, lanes] = /^([if])(\d+)(?:x(\d+))?$/.exec(shape) ?? [];
  if (!kind) return { v128: "128 bits at once", ptr: "addresses" }[shape] ?? "bytes";
  const values = `${bits}-bit ${kind === "i" ? "integers" : "floats"}`;
  return lanes ? `${lanes} lanes of ${values} at once` : values;
}

/** The instruction on a line of IR or WAT, without the number of a label. */
export function instructionOn(line: string): string {
  const [, word = ""] = /^\s*\(?(?:v\d+(?:, v\d+)* = )?([\w.]+|\})/.exec(line) ?? [];
  return word.replace(/^(block|loop)\d+$/, "$1");
}

export function helpOn(instruction: string): string | undefined {
  if (STRUCTURE.has(instruction)) return `${STRUCTURE.get(instruction)}.`;
  const [, shape = "", operation = "", sign] = /^(\w+)\.(.+?)(?:_([su])(?:_zero)?)?$/.exec(instruction) ?? [];
  for (const [pattern, help] of FAMILIES) {
    const match = pattern.exec(operation);
    if (!match) continue;
    const signedness = sign ? `, ${sign === "s" ? "signed" : "unsigned"}` : "";
    return `${typeof help === "string" ? help : help(...match.slice(1))} (${describeShape(shape)}${signedness}).`;
  }
  return undefined;
}
