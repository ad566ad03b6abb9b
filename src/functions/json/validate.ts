import { defineRoutine } from "../../jit/routine.ts";
import type { Value } from "../../jit/value.ts";
import type { Kernel } from "../kernel.ts";
import { type Bytes, code, hasWord, isDigit, seekerOf } from "../text/bytes.ts";
import { isAt, isOpener, needsEscape, peek, readEscape, skipSpace, skipWhile } from "./tokens.ts";

/** In ASCII, a closing bracket or brace comes two after the opening one. */
const TO_CLOSER = 2;

/**
 * The length of the first value with the spaces around it, or -1 if it is malformed. As DuckDB does, it allows a comma
 * before a closing bracket, and NaN and Infinity. `closers` is a stack of bytes.
 */
export const validLength = defineRoutine(
  "json_valid_length",
  ["ptr", "i32", "ptr"],
  ["i32"],
  (b, data, length, closers) => {
    const json = { data, length };
    const [at, depth] = [b.variable(b.i32(0)), b.variable(b.i32(0))];
    const seekInString = seekerOf(json, needsEscape);
    const expect = (condition: Value): void => b.if(condition.not(), () => b.return(b.i32(-1)));
    const advance = (count: Value | number): void => at.set(at.get().add(count));
    // These branch, where adding a comparison to the offset would make each token wait for the one before.
    const accept = (characters: string, then?: () => void, otherwise?: () => void): void => {
      const take = (): void => {
        advance(1);
        then?.();
      };
      b.if(isAt(json, at.get(), characters), take, otherwise);
    };
    const pass = (characters: string): void => {
      expect(isAt(json, at.get(), characters));
      advance(1);
    };
    const passSpace = (): void => at.set(skipSpace(json, at.get()));
    const passDigits = (): void => {
      pass("0-9");
      at.set(skipWhile(json, at.get(), isDigit));
    };
    const passRestOfString = (): void =>
      b.loop(({ exit }) => {
        at.set(seekInString(at.get()));
        accept('"', exit);
        expect(isAt(json, at.get(), "\\"));
        const [point, size] = readEscape(b, data, length, at.get());
        expect(point.ge(0));
        advance(size);
      });
    const passScalar = (): void =>
      b.block((done) => {
        const passWord = (word: string, ignoresCase?: boolean): void =>
          b.if(hasWord(json, at.get(), word, ignoresCase), () => {
            advance(word.length);
            done();
          });
        accept('"', () => {
          passRestOfString();
          done();
        });
        b.if(isAt(json, at.get(), "tfn"), () => ["true", "false", "null"].forEach((word) => passWord(word)));
        accept("-");
        b.if(isAt(json, at.get(), "0-9").not(), () =>
          ["infinity", "inf", "nan"].forEach((word) => passWord(word, true)),
        );
        accept("0", undefined, passDigits);
        accept(".", passDigits);
        accept("eE", () => {
          accept("+-");
          passDigits();
        });
      });
    const closer = (): Value => closers.add(depth.get()).load("u8");

    b.loop(() => {
      passSpace();
      const first = peek(json, at.get());
      const needsComma = b.variable(isOpener(first).not());
      b.if(needsComma.get(), passScalar, () => {
        depth.set(depth.get().add(1));
        closers.add(depth.get()).store(first.add(TO_CLOSER));
        advance(1);
      });
      b.loop(({ exit, repeat }) => {
        passSpace();
        b.if(depth.get().eq(0), () => b.return(at.get()));
        b.if(peek(json, at.get()).eq(closer()), () => {
          depth.set(depth.get().sub(1));
          advance(1);
          needsComma.set(b.bool(true));
          repeat();
        });
        exit(needsComma.get().not());
        pass(",");
        needsComma.set(b.bool(false));
      });
      b.if(closer().eq(code("}")), () => {
        pass('"');
        passRestOfString();
        passSpace();
        pass(":");
      });
    });
    return [b.i32(-1)];
  },
);

export function isValidJson(k: Kernel, { data, length }: Bytes): Value {
  return validLength(k.b, data, length, k.scratch(length.add(1)))[0].eq(length);
}
