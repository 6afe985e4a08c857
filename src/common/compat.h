/*
 * compat.h
 *		Every difference between the supported PostgreSQL versions.
 */
#ifndef CASEOPT_COMPAT_H
#define CASEOPT_COMPAT_H

#if PG_VERSION_NUM < 140000 || PG_VERSION_NUM >= 200000
#error "caseopt supports PostgreSQL 14 to 19; point PG_CONFIG at one of those"
#endif

#include "access/relation.h"
#include "access/stratnum.h"
#include "access/tableam.h"
#include "catalog/dependency.h"
#include "catalog/pg_class.h"
#include "catalog/pg_collation.h"
#include "catalog/pg_database.h"
#include "commands/explain.h"
#include "executor/executor.h"
#include "executor/instrument.h"
#include "executor/nodeHash.h"
#include "funcapi.h"
#include "miscadmin.h"
#include "nodes/parsenodes.h"
#include "nodes/pathnodes.h"
#include "optimizer/optimizer.h"
#include "optimizer/pathnode.h"
#include "optimizer/plancat.h"
#include "parser/parse_relation.h"
#include "storage/shmem.h"
#include "utils/datetime.h"
#include "utils/guc_tables.h"
#include "utils/lsyscache.h"
#include "utils/pg_locale.h"
#include "utils/rel.h"
#include "utils/syscache.h"
#include "utils/tuplestore.h"

#if PG_VERSION_NUM >= 160000
#include "nodes/queryjumble.h"
#include "varatt.h"
#else
#include "utils/queryjumble.h"
#endif
#if PG_VERSION_NUM >= 180000
#include "commands/explain_format.h"
#include "commands/explain_state.h"
#endif

#if PG_VERSION_NUM < 150000
#define MarkGUCPrefixReserved(prefix) EmitWarningsOnPlaceholders(prefix)
#endif

/* Before 17, parallel mode forbids even a subtransaction that writes nothing. */
#define SUBTRANSACTIONS_IN_PARALLEL_MODE (PG_VERSION_NUM >= 170000)

#define HAVE_EXPLAIN_OPTIONS (PG_VERSION_NUM >= 180000)

#if PG_VERSION_NUM >= 190000
#define register_boolean_explain_option(name, handler) \
	RegisterExtensionExplainOption(name, handler, GUCCheckBooleanExplainOption)
#else
#define register_boolean_explain_option(name, handler) RegisterExtensionExplainOption(name, handler)
#endif

#if PG_VERSION_NUM < 180000
#define get_op_index_interpretation(opno) get_op_btree_interpretation(opno)
#endif

#if PG_VERSION_NUM >= 160000
#define function_aclcheck(function, role) \
	object_aclcheck(ProcedureRelationId, function, role, ACL_EXECUTE)
#define owns_function(function) object_ownercheck(ProcedureRelationId, function, GetUserId())
#else
#define function_aclcheck(function, role) pg_proc_aclcheck(function, role, ACL_EXECUTE)
#define owns_function(function) pg_proc_ownercheck(function, GetUserId())
#endif

#if PG_VERSION_NUM >= 150000
#define analyze_with_parameters(raw, text, types, count) \
	parse_analyze_varparams(raw, text, types, count, NULL)
#else
#define analyze_with_parameters(raw, text, types, count) \
	parse_analyze_varparams(raw, text, types, count)
#endif

/* Hooks */

#if PG_VERSION_NUM >= 190000
typedef const JumbleState QueryJumble;
#else
typedef JumbleState QueryJumble;
#endif

/* What a planner gets besides the query. */
typedef struct PlanRequest
{
	const char *query_string;
	int cursor_options;
	ParamListInfo params;
	struct ExplainState *explain; /* from 19 */
} PlanRequest;

typedef PlannedStmt *(*Planner)(Query *parse, const PlanRequest *request);

/* The first declares a PlanRequest's fields as a hook's parameters, which the second gathers. */
#if PG_VERSION_NUM >= 190000
#define PLAN_REQUEST_PARAMETERS \
	const char *query_string, int cursor_options, ParamListInfo params, ExplainState *explain
#define PLAN_REQUEST \
	{ \
		query_string, cursor_options, params, explain \
	}
#define call_planner(planner, parse, request) \
	(planner)(parse, (request)->query_string, (request)->cursor_options, (request)->params, \
			  (request)->explain)
#else
#define PLAN_REQUEST_PARAMETERS const char *query_string, int cursor_options, ParamListInfo params
#define PLAN_REQUEST \
	{ \
		query_string, cursor_options, params, NULL \
	}
#define call_planner(planner, parse, request) \
	(planner)(parse, (request)->query_string, (request)->cursor_options, (request)->params)
#endif

/* The hook that follows get_relation_info().  From 19 it sees every kind of range table entry. */
#if PG_VERSION_NUM >= 190000
#define relation_hook build_simple_rel_hook
#define relation_hook_type build_simple_rel_hook_type
#define RELATION_HOOK_PARAMETERS PlannerInfo *root, RelOptInfo *rel, RangeTblEntry *rte
#define RELATION_HOOK_ARGUMENTS root, rel, rte
#else
#define relation_hook get_relation_info_hook
#define relation_hook_type get_relation_info_hook_type
#define RELATION_HOOK_PARAMETERS PlannerInfo *root, Oid table, bool inherited, RelOptInfo *rel
#define RELATION_HOOK_ARGUMENTS root, table, inherited, rel
#endif

/* Preimages */

#if PG_VERSION_NUM >= 180000
#define lc_collate_is_c(collation) (pg_newlocale_from_collation(collation)->collate_is_c)
#endif

/* From 16, an ICU collation can have rules of its own, which may put digits in any order. */
static inline bool
collation_has_rules(Oid collation)
{
	bool isnull = true;
#if PG_VERSION_NUM >= 160000
	bool of_database = collation == DEFAULT_COLLATION_OID;
	int cache = of_database ? DATABASEOID : COLLOID;
	HeapTuple row =
		SearchSysCache1(cache, ObjectIdGetDatum(of_database ? MyDatabaseId : collation));

	if (!HeapTupleIsValid(row))
		return true;
	SysCacheGetAttr(cache, row,
					of_database ? Anum_pg_database_daticurules : Anum_pg_collation_collicurules,
					&isnull);
	ReleaseSysCache(row);
#endif
	return !isnull;
}

/* Before 15, LIKE is the only prefix test that reaches a btree index. */
#define STARTS_WITH_USES_BTREE (PG_VERSION_NUM >= 150000)

/* Before 16, the difference of two timestamps is not checked for overflow. */
#define TIMESTAMP_DIFFERENCE_WRAPS (PG_VERSION_NUM < 160000)

/* From 19, width_bucket() puts NaN with infinity, instead of raising an error. */
#define WIDTH_BUCKET_TAKES_NAN (PG_VERSION_NUM >= 190000)

/* From 18, the session's zone defines abbreviations: under 'UTC+3', even UTC. */
#define SESSION_ZONE_DEFINES_ABBREVIATIONS (PG_VERSION_NUM >= 180000)

/* Returns TZ, DTZ, DYNTZ or UNKNOWN_FIELD, or -1 if the abbreviation file is at fault. */
static inline int
decode_zone_abbreviation(char *lowercase, int *offset, pg_tz **zone)
{
#if PG_VERSION_NUM >= 160000
	DateTimeErrorExtra extra;
	int type;

	return DecodeTimezoneAbbrev(0, lowercase, &type, offset, zone, &extra) == 0 ? type : -1;
#else
	return DecodeTimezoneAbbrev(0, lowercase, offset, zone);
#endif
}

#ifndef INTERVAL_NOT_FINITE
#define INTERVAL_NOT_FINITE(interval) false
#endif

/* The planner */

/* A RestrictInfo that is valid wherever "model" is. */
#if PG_VERSION_NUM >= 160000
#define make_restrictinfo_like(root, clause, model) \
	make_restrictinfo(root, clause, (model)->is_pushed_down, (model)->has_clone, \
					  (model)->is_clone, false, (model)->security_level, (model)->required_relids, \
					  (model)->incompatible_relids, (model)->outer_relids)
#else
#define make_restrictinfo_like(root, clause, model) \
	make_restrictinfo(root, clause, (model)->is_pushed_down, (model)->outerjoin_delayed, false, \
					  (model)->security_level, (model)->required_relids, (model)->outer_relids, \
					  (model)->nullable_relids)
#endif

#if PG_VERSION_NUM >= 160000
#define restrictinfo_set_one_relation(rinfo) ((rinfo)->num_base_rels = 1)
#else
#define restrictinfo_set_one_relation(rinfo) ((void) 0)
#endif

#if PG_VERSION_NUM >= 180000
#define eclass_forget_derived_clauses(eclass) \
	((eclass)->ec_derives_list = NIL, (eclass)->ec_derives_hash = NULL)
#else
#define eclass_forget_derived_clauses(eclass) ((eclass)->ec_derives = NIL)
#endif

static inline void
param_info_remove_clause(ParamPathInfo *info, RestrictInfo *rinfo)
{
	info->ppi_clauses = list_delete_ptr(info->ppi_clauses, rinfo);
#if PG_VERSION_NUM >= 160000
	info->ppi_serials = bms_del_member(info->ppi_serials, rinfo->rinfo_serial);
#endif
}

#if PG_VERSION_NUM >= 180000
static inline bool
table_has_virtual_columns(Oid table)
{
	Relation relation = relation_open(table, NoLock);
	const TupleConstr *constraints = RelationGetDescr(relation)->constr;
	bool found = constraints != NULL && constraints->has_generated_virtual;

	relation_close(relation, NoLock);
	return found;
}
#else
#define table_has_virtual_columns(table) false
#endif

#if PG_VERSION_NUM < 150000
static inline void
InitMaterializedSRF(FunctionCallInfo fcinfo, bits32 flags)
{
	ReturnSetInfo *result = (ReturnSetInfo *) fcinfo->resultinfo;
	MemoryContext caller;

	if (result == NULL || !IsA(result, ReturnSetInfo) || !(result->allowedModes & SFRM_Materialize))
		ereport(ERROR, (errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
						errmsg("set-valued function called in context that cannot accept a set")));

	caller = MemoryContextSwitchTo(result->econtext->ecxt_per_query_memory);
	get_call_result_type(fcinfo, NULL, &result->setDesc);
	result->setResult = tuplestore_begin_heap((result->allowedModes & SFRM_Materialize_Random) != 0,
											  false, work_mem);
	result->returnMode = SFRM_Materialize;
	MemoryContextSwitchTo(caller);
}
#endif

/* From 19, eval_const_expressions() takes a NOT NULL column's word for it. */
static inline Node *
fold_without_constraints(PlannerInfo *root, Node *node)
{
#if PG_VERSION_NUM >= 190000
	PlannerGlobal glob = *root->glob;
	PlannerInfo unaware = *root;

	glob.rel_notnullatts_hash = NULL;
	unaware.glob = &glob;
	node = eval_const_expressions(&unaware, node);
	root->glob->invalItems = glob.invalItems;
	return node;
#else
	return eval_const_expressions(root, node);
#endif
}

/* From 18, a worker does the start-up pruning of the whole plan, not only of its own part. */
#define WORKERS_PRUNE_WHOLE_PLAN (PG_VERSION_NUM >= 180000)

/* Do the relation's own filters give each column of a unique index one value? */
#if PG_VERSION_NUM >= 190000
#define filters_match_unique_index(root, rel) relation_has_unique_index_for(root, rel, NIL, NULL)
#else
#define filters_match_unique_index(root, rel) \
	relation_has_unique_index_for(root, rel, NIL, NIL, NIL)
#endif

/* Order */

#if PG_VERSION_NUM >= 190000
#define create_plain_append_path(root, rel, paths) \
	create_append_path(root, rel, (AppendPathInput){.subpaths = (paths)}, NIL, NULL, 0, false, -1)
#else
#define create_plain_append_path(root, rel, paths) \
	create_append_path(root, rel, paths, NIL, NIL, NULL, 0, false, -1)
#endif

/* Before 17, a list of values for a later index column breaks the order of the scan. */
#define INNER_ARRAY_KEYS_KEEP_ORDER (PG_VERSION_NUM >= 170000)

#if PG_VERSION_NUM < 150000
#define CUSTOMPATH_SUPPORT_PROJECTION 0
#define TUPLESORT_NONE false
#endif

#if PG_VERSION_NUM >= 160000
#define translate_from_top_parent(root, node, rel) \
	adjust_appendrel_attrs_multilevel(root, node, rel, (rel)->top_parent)
#define implied_join_equalities(root, both, outer, inner) \
	generate_join_implied_equalities(root, both, outer, inner, NULL)
#else
#define translate_from_top_parent(root, node, rel) \
	adjust_appendrel_attrs_multilevel(root, node, (rel)->relids, (rel)->top_parent_relids)
#define implied_join_equalities(root, both, outer, inner) \
	generate_join_implied_equalities(root, both, outer, inner)
#endif

#if PG_VERSION_NUM >= 170000
#define array_length_estimate(root, array) estimate_array_length(root, array)
#else
#define array_length_estimate(root, array) estimate_array_length(array)
#endif

#if PG_VERSION_NUM >= 180000
#define pathkey_is_descending(pathkey) ((pathkey)->pk_cmptype == COMPARE_GT)
#else
#define pathkey_is_descending(pathkey) ((pathkey)->pk_strategy == BTGreaterStrategyNumber)
#endif

/* Returns false if the operator is no btree's < or >. */
static inline bool
read_sort_operator(Oid opno, Oid *opfamily, Oid *type, bool *descending)
{
#if PG_VERSION_NUM >= 180000
	CompareType meaning;
#else
	int16 meaning;
#endif
	bool found = get_ordering_op_properties(opno, opfamily, type, &meaning);

	*descending = (int) meaning == BTGreaterStrategyNumber;
	return found;
}

/* From 18, a NOT NULL constraint can be NOT VALID.  The caller holds a lock on the table. */
static inline bool
column_is_not_null(Oid table, AttrNumber column)
{
	Relation relation = relation_open(table, NoLock);
#if PG_VERSION_NUM >= 180000
	bool proven = TupleDescCompactAttr(RelationGetDescr(relation), column - 1)->attnullability ==
				  ATTNULLABLE_VALID;
#else
	bool proven = TupleDescAttr(RelationGetDescr(relation), column - 1)->attnotnull;
#endif

	relation_close(relation, NoLock);
	return proven;
}

/* CASE */

/* From 18, the range table has an entry for the groups, which does not count. */
#if PG_VERSION_NUM >= 180000
#define explain_relation_count(es) ((es)->rtable_size)
#else
#define explain_relation_count(es) list_length((es)->rtable)
#endif

/* The path for a Unique node above sorted rows. */
#if PG_VERSION_NUM >= 190000
#define UpperUniquePath UniquePath
#define T_UpperUniquePath T_UniquePath
#endif

#if PG_VERSION_NUM < 190000
typedef Instrumentation NodeInstrumentation;
#endif

/* As SeqNext() in nodeSeqscan.c begins a scan that is not parallel. */
static inline TableScanDesc
begin_sequential_scan(ScanState *scan)
{
	EState *estate = scan->ps.state;

#if PG_VERSION_NUM >= 190000
	uint32 flags = (ScanRelIsReadOnly(scan) ? SO_HINT_REL_READ_ONLY : 0) |
				   ((estate->es_instrument & INSTRUMENT_IO) ? SO_SCAN_INSTRUMENT : 0);

	return table_beginscan(scan->ss_currentRelation, estate->es_snapshot, 0, NULL, flags);
#else
	return table_beginscan(scan->ss_currentRelation, estate->es_snapshot, 0, NULL);
#endif
}

/*
 * From 19, a Hash Join sets aside the rows with a NULL key that it has to
 * return, from either side, and returns them after all others.
 */
#define JOIN_SETS_NULL_KEYS_ASIDE (PG_VERSION_NUM >= 190000)

typedef struct NullKeyedRows
{
	Tuplestorestate *outer;
	Tuplestorestate *inner;
} NullKeyedRows;

static inline void
swap_null_keyed_rows(HashJoinState *join, NullKeyedRows *rows)
{
#if JOIN_SETS_NULL_KEYS_ASIDE
	HashState *hash = (HashState *) innerPlanState(join);
	NullKeyedRows own = {join->hj_NullOuterTupleStore, hash->null_tuple_store};

	join->hj_NullOuterTupleStore = rows->outer;
	hash->null_tuple_store = rows->inner;
	*rows = own;
#endif
}

/* As ExecHashJoinOuterGetTuple() in nodeHashjoin.c does. */
static inline void
set_null_keyed_row_aside(HashJoinState *join, TupleTableSlot *row)
{
#if JOIN_SETS_NULL_KEYS_ASIDE
	if (join->hj_NullOuterTupleStore == NULL)
		join->hj_NullOuterTupleStore = ExecHashBuildNullTupleStore(join->hj_HashTable);
	tuplestore_puttupleslot(join->hj_NullOuterTupleStore, row);
#endif
}

/* The counter behind seq_tup_read.  The relation's pgstat_info must be set. */
#if PG_VERSION_NUM >= 160000
#define tuples_returned_of(rel) ((rel)->pgstat_info->counts.tuples_returned)
#else
#define tuples_returned_of(rel) ((rel)->pgstat_info->t_counts.t_tuples_returned)
#endif

/* From 16, JSON_ARRAYAGG() and JSON_OBJECTAGG() wrap their Aggref in a node of their own. */
#if PG_VERSION_NUM >= 160000
#define is_json_aggregate(node) \
	(IsA(node, JsonConstructorExpr) && ((JsonConstructorExpr *) (node))->func != NULL && \
	 IsA(((JsonConstructorExpr *) (node))->func, Aggref))
#else
#define is_json_aggregate(node) false
#endif

/* From 16, the planner can sort the rows for an aggregate with DISTINCT. */
#if PG_VERSION_NUM >= 160000
#define aggregate_is_presorted(aggref) ((aggref)->aggpresorted)
#else
#define aggregate_is_presorted(aggref) false
#endif

/* From 16, it also leaves out the keys that are redundant. */
#if PG_VERSION_NUM >= 160000
#define group_clauses_of(root) ((root)->processed_groupClause)
#define distinct_clauses_of(root) ((root)->processed_distinctClause)
#else
#define group_clauses_of(root) ((root)->parse->groupClause)
#define distinct_clauses_of(root) ((root)->parse->distinctClause)
#endif

/*
 * From 16 a Hash Join can return just the inner rows without a match, and from
 * 18 those with one.
 */
#if PG_VERSION_NUM >= 160000
#define join_is_right_anti(type) ((type) == JOIN_RIGHT_ANTI)
#else
#define join_is_right_anti(type) false
#endif

#if PG_VERSION_NUM >= 180000
#define join_is_right_semi(type) ((type) == JOIN_RIGHT_SEMI)
#else
#define join_is_right_semi(type) false
#endif

/* The lists of MERGE's expressions in a ModifyTable. */
#if PG_VERSION_NUM >= 150000
#define merge_actions_of(modify) (&(modify)->mergeActionLists)
#else
#define merge_actions_of(modify) NULL
#endif

#if PG_VERSION_NUM >= 170000
#define merge_join_conditions_of(modify) (&(modify)->mergeJoinConditions)
#else
#define merge_join_conditions_of(modify) NULL
#endif

/* Typmods */

/* From 18, a grouped query refers to its keys through a range table entry. */
#if PG_VERSION_NUM >= 180000
#define expand_group_keys(query, expr) \
	((query)->hasGroupRTE ? flatten_group_exprs(NULL, query, expr) : (expr))
#else
#define expand_group_keys(query, expr) (expr)
#endif

/* NIL for any other entry. */
static inline List *
rte_group_keys(const RangeTblEntry *rte)
{
#if PG_VERSION_NUM >= 180000
	return rte->groupexprs;
#else
	return NIL;
#endif
}

/* Whether a view on this query would be a temporary one. */
#if PG_VERSION_NUM >= 190000
#define query_is_temporary(query) query_uses_temp_object(query, &(ObjectAddress){0})
#else
#define query_is_temporary(query) isQueryUsingTempRelation(query)
#endif

/* Whether the rewriter made this subquery out of a view. */
static inline bool
subquery_is_view(const RangeTblEntry *rte)
{
#if PG_VERSION_NUM >= 160000
	return OidIsValid(rte->relid);
#else
	/* A view's range table starts with the rule's OLD entry. */
	const RangeTblEntry *first = rte->subquery->rtable ? linitial(rte->subquery->rtable) : NULL;

	return first != NULL && first->relkind == RELKIND_VIEW && !first->inFromCl;
#endif
}

/* Tracking */

#if PG_VERSION_NUM >= 160000
#define guc_allocate_extra(size) guc_malloc(LOG, size)
#define schema_aclcheck(schema, role) object_aclcheck(NamespaceRelationId, schema, role, ACL_USAGE)
#else
#define guc_allocate_extra(size) malloc(size)
#define schema_aclcheck(schema, role) pg_namespace_aclcheck(schema, role, ACL_USAGE)
#endif

#if PG_VERSION_NUM >= 190000
#define create_shared_hash(name, entries, layout, flags) ShmemInitHash(name, entries, layout, flags)
#define query_timer(query) ((query)->query_instr)
#define query_timer_allocate(options) InstrAlloc(options)
#define query_timer_milliseconds(timer) INSTR_TIME_GET_MILLISEC((timer)->total)
#else
#define create_shared_hash(name, entries, layout, flags) \
	ShmemInitHash(name, entries, entries, layout, flags)
#define query_timer(query) ((query)->totaltime)
#define query_timer_allocate(options) InstrAlloc(1, options, false)
#define query_timer_milliseconds(timer) (InstrEndLoop(timer), (timer)->total * 1000)
#endif

/* Before 15, a library asks for shared memory while it is being loaded. */
#if PG_VERSION_NUM >= 150000
#define install_shmem_request_hook(hook, previous) \
	((previous) = shmem_request_hook, shmem_request_hook = (hook))
#else
#define install_shmem_request_hook(hook, previous) (hook)()
#endif

/* Inspection */

/* The record of a built-in parameter, with no privilege check. */
static inline struct config_generic *
parameter_record(const char *name)
{
#if PG_VERSION_NUM >= 160000
	return find_option(name, false, false, ERROR);
#else
	struct config_generic **record = get_guc_variables();

	while (strcmp((*record)->name, name) != 0)
		record++;
	return *record;
#endif
}

/* What RESET would give a parameter whose value is a string. */
#if PG_VERSION_NUM >= 190000
#define parameter_reset_string(record) ((record)->_string.reset_val)
#else
#define parameter_reset_string(record) (((struct config_string *) (record))->reset_val)
#endif

#endif /* CASEOPT_COMPAT_H */
