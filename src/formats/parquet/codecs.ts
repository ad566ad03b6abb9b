import { CompressionCodecs } from "hyparquet/src/constants.js";
import { unsupported } from "../../types/diagnostic.ts";
import { brotli, type Decompress, gzip, lz4, snappy, uncompressed, zstd } from "../binary/compression/codecs.ts";

const CODECS: Partial<Record<(typeof CompressionCodecs)[number], Decompress>> = {
  UNCOMPRESSED: uncompressed,
  SNAPPY: snappy,
  ZSTD: zstd,
  GZIP: gzip,
  BROTLI: brotli,
  LZ4: lz4,
  LZ4_RAW: lz4,
};

export function requireCodec(codec: number, file: string): void {
  if (!decompressorOf(codec)) throw unsupported(`The ${CompressionCodecs[codec]} compression of "${file}"`);
}

export function decompressorOf(codec: number): Decompress | undefined {
  return CODECS[CompressionCodecs[codec]!];
}
