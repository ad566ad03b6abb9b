// DuckDB's settings that do not exist here, so that setting one is refused as unsupported rather than unknown.

const NAMES = `
  access_mode active_grammar_extensions async_threads binary_as_string block_allocator_memory cache_local_files calendar
  catalog_error_max_schemas current_dialect current_transaction_invalidation_policy default_block_size default_collation
  default_order default_secret_storage default_transaction_invalidation_policy delim_join_as_cte
  dialect_compatibility_mode duckdb_api error_on_division_by_zero errors_as_json explain_output file_search_path
  fsync_mode home_directory ieee_floating_point_ops ignore_unknown_crs immediate_transaction_mode
  initial_column_segment_size json_geometry_format late_materialization_max_rows lock_configuration log_query_path
  null_order old_implicit_casting operator_memory_limit order_by_non_integer_literal password pin_threads pivot_limit
  prefer_range_joins prefetch_all_parquet_files profile_output progress_bar_time read_ahead_depth redact_http_logs
  regex_match_operator_semantics scalar_subquery_error_on_multiple_rows scheduler_process_partial secret_directory
  show_behavior standard_vector_size streaming_buffer_size table_function_identifier_conversion tracked_metrics user
  username validate_external_file_cache warnings_as_errors worker_threads zstd_min_string_length`;

const PREFIXES = `
  allocator allow allowed arrow autoinstall autoload checkpoint custom debug disable disabled enable enabled experimental
  extension external force http index_scan legacy logging max parquet partitioned preserve profiling storage temp wal
  write_buffer`;

const names = new Set(NAMES.trim().split(/\s+/));
const families = new RegExp(`^(${PREFIXES.trim().replace(/\s+/g, "|")})_|_(threshold|shredding_size)$`);

/** Takes a name in lower case. */
export function isUnsupportedSetting(name: string): boolean {
  return names.has(name) || families.test(name);
}
