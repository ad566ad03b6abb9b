import { formatCount } from "./counts.ts";

/** What a scan of an Iceberg table opened, out of all that its snapshot has. */
export interface IcebergReport {
  readonly manifests: { readonly read: number; readonly of: number };
  readonly dataFiles: { readonly read: number; readonly of: number };
  readonly deleteFiles: number;
}

/** Such as `manifests 1 of 4, data files 2 of 30, delete files 1`. */
export function printIcebergReads({ manifests, dataFiles, deleteFiles }: IcebergReport): string {
  const share = ({ read, of }: IcebergReport["manifests"]): string => `${formatCount(read)} of ${formatCount(of)}`;
  return `manifests ${share(manifests)}, data files ${share(dataFiles)}, delete files ${formatCount(deleteFiles)}`;
}
