// Names of DuckDB's functions. To call one that has no definition is refused as unsupported rather than unknown.

const AGGREGATES = "combine_aggr variant_group_array variant_group_object";

const SCALARS = `
  bitstring_byte_comparable col_description combine
  create_sort_key current_connection_id current_query current_query_id current_role
  current_transaction_id current_user duckdb_format_sql
  equi_width_bins finalize format_pg_type format_type get_block_size
  get_type hive_partition_component in_search_path index_key
  make_type map_to_pg_oid obj_description
  session_user setval shobj_description sleep_ms stats timetz_byte_comparable to_aggregate_state
  txid_current user vector_type vertex_extract write_log parse_duckdb_log_message`;

const FAMILIES = /^(\W|json_(copy|(de)?serialize)_|(collate|has|icu|inet|pg|st|union|variant)_)/;

const aggregates = new Set(AGGREGATES.trim().split(/\s+/));
const scalars = new Set(SCALARS.trim().split(/\s+/));

export function isMissingAggregate(name: string): boolean {
  return aggregates.has(name);
}

export function isMissingFunction(name: string): boolean {
  return aggregates.has(name) || scalars.has(name) || FAMILIES.test(name);
}
