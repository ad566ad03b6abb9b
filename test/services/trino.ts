// A Trino coordinator with one worker. Its catalogs are `tpch`, `decimals` (TPC-H with exact prices), `memory`, and
// `lake`, whose Iceberg tables lie in S3.

import { AwsClient } from "aws4fetch";
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { freePort, type Place, type Service, service } from "./service.ts";

const VERSION = 434;
const PREFIX = fileURLToPath(new URL("../../.cache/services/trino", import.meta.url));
const HOME = join(PREFIX, "opt/trino-server");

/** Where the catalog `lake` keeps its tables, each under `wh/SCHEMA/`. */
export const LAKE_BUCKET = "lake";

export const TRINO: Service = {
  name: "trino",

  install() {
    if (existsSync(join(HOME, "lib"))) return;
    // By its name, the package would bring a Java that conda-forge does not have for every machine.
    const found = execFileSync("micromamba", ["search", "-c", "conda-forge", "--json", `trino-server=${VERSION}`]);
    const { url } = JSON.parse(found.toString()).result.pkgs[0];
    execFileSync("micromamba", ["create", "-y", "-q", "-p", PREFIX, url], { stdio: "inherit" });
  },

  async start(place, { s3 }) {
    const { host, keyId, secret } = s3;
    const client = new AwsClient({ accessKeyId: keyId, secretAccessKey: secret, service: "s3", region: "us-east-1" });
    const bucket = await client.fetch(`http://${host}/${LAKE_BUCKET}`, { method: "PUT" });
    if (!bucket.ok) throw new Error(await bucket.text());
    const lake = [
      "connector.name=iceberg",
      "iceberg.catalog.type=TESTING_FILE_METASTORE",
      `hive.metastore.catalog.dir=s3://${LAKE_BUCKET}/wh`,
      "fs.hadoop.enabled=false",
      "fs.native-s3.enabled=true",
      `s3.endpoint=http://${host}`,
      "s3.region=us-east-1",
      "s3.path-style-access=true",
      `s3.aws-access-key=${keyId}`,
      `s3.aws-secret-key=${secret}`,
    ];
    return { url: await startCluster(place, ["coordinator", "worker"], { lake }) };
  },
};

export async function startCluster(place: Place, nodes: string[], more = {}): Promise<string> {
  const [catalogFolder, pluginFolder] = ["catalog", "plugin"].map((name) => join(place.folder, name));
  for (const folder of [catalogFolder, pluginFolder]) mkdirSync(folder);
  const tpch = ["connector.name=tpch", "tpch.column-naming=STANDARD"];
  const decimals = [...tpch, "tpch.double-type-mapping=DECIMAL"];
  const memory = ["connector.name=memory", "memory.max-data-per-node=256MB"];
  for (const [name, lines] of Object.entries({ tpch, decimals, memory, ...more })) {
    const plugin = lines[0].split("=")[1];
    if (!existsSync(join(pluginFolder, plugin))) symlinkSync(join(HOME, "plugin", plugin), join(pluginFolder, plugin));
    writeFileSync(join(catalogFolder, `${name}.properties`), lines.join("\n"));
  }
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  for (const node of nodes) {
    const isCoordinator = node === nodes[0];
    const config = [
      `node.environment=test\nnode.id=${node}\ncoordinator=${isCoordinator}`,
      // It has no authentication, so it must not be reachable from outside.
      "node.bind-ip=127.0.0.1\nnode.internal-address=127.0.0.1",
      `http-server.http.port=${isCoordinator ? port : await freePort()}\ndiscovery.uri=${url}`,
      `catalog.config-dir=${catalogFolder}\nplugin.dir=${pluginFolder}\nhttp-server.log.enabled=false`,
    ];
    writeFileSync(join(place.folder, `${node}.properties`), config.join("\n"));
    // The queries are small and each runs once, so the optimising compiler would only take their time.
    // Without it, Java leaves too little room for the code that Trino generates.
    const compiler = ["-XX:TieredStopAtLevel=1", "-XX:ReservedCodeCacheSize=256M"];
    const machine = ["-Xmx1G", "-XX:+UseG1GC", "-XX:+ExitOnOutOfMemoryError", ...compiler];
    const properties = [
      "file.encoding=UTF-8",
      "com.amazonaws.sdk.disableEc2Metadata=true",
      `config=${node}.properties`,
    ];
    const java = ["java", ...machine, ...properties.map((each) => `-D${each}`), "-cp", join(HOME, "lib/*")];
    place.daemon("env", "AWS_EC2_METADATA_DISABLED=true", ...java, "io.trino.server.TrinoServer");
  }
  await place.until(async () => {
    const [[active]] = await askTrino("SELECT count(*) FROM system.runtime.nodes WHERE state = 'active'", url);
    return active === nodes.length && (await askTrino("SELECT count(*) FROM tpch.tiny.nation", url)).length > 0;
  });
  return url;
}

/** Trino's own answer, with no code of X128's in between. JSON rounds integers past 2^53. */
export async function askTrino(sql: string, url: string = service("trino").url) {
  const headers = { "X-Trino-User": "test" };
  const rows = [];
  let page = await (await fetch(`${url}/v1/statement`, { method: "POST", body: sql, headers })).json();
  for (; ; page = await (await fetch(page.nextUri, { headers })).json()) {
    if (page.error) throw new Error(`${page.error.message} in: ${sql}`);
    rows.push(...(page.data ?? []));
    if (!page.nextUri) return rows;
  }
}
