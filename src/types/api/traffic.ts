/** What it took to list, open and read the remote files of one scan. */
export interface Traffic {
  /** With the retries. */
  requests: number;
  retries: number;
  bytesFetched: number;
  /** Ranges that came from the disk cache, and their bytes. */
  cacheHits: number;
  bytesFromCache: number;
  /** Why a file had to be downloaded whole. */
  wholeBecause?: string;
}

export function noTraffic(): Traffic {
  return { requests: 0, retries: 0, bytesFetched: 0, cacheHits: 0, bytesFromCache: 0 };
}
