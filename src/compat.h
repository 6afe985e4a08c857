/*
 * compat.h
 *		Every difference between the supported PostgreSQL versions.
 */
#ifndef CASEOPT_COMPAT_H
#define CASEOPT_COMPAT_H

#if PG_VERSION_NUM < 140000 || PG_VERSION_NUM >= 190000
#error "caseopt supports PostgreSQL 14 to 18; point PG_CONFIG at one of those"
#endif

#include "access/relation.h"
#include "catalog/pg_class.h"
#include "commands/explain.h"
#include "funcapi.h"
#include "miscadmin.h"
#include "nodes/parsenodes.h"
#include "optimizer/optimizer.h"
#include "utils/datetime.h"
#include "utils/guc_tables.h"
#include "utils/pg_locale.h"
#include "utils/rel.h"
#include "utils/tuplestore.h"

#if PG_VERSION_NUM >= 160000
#include "varatt.h"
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

/* Preimages */

#if PG_VERSION_NUM >= 180000
#define lc_collate_is_c(collation) (pg_newlocale_from_collation(collation)->collate_is_c)
#endif

/* Before 15, LIKE is the only prefix test that reaches a btree index. */
#define STARTS_WITH_USES_BTREE (PG_VERSION_NUM >= 150000)

/* Before 16, the difference of two timestamps is not checked for overflow. */
#define TIMESTAMP_DIFFERENCE_WRAPS (PG_VERSION_NUM < 160000)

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

#if PG_VERSION_NUM >= 150000
#define restrictinfo_right_hash_operator(rinfo) ((rinfo)->right_hasheqoperator)
#else
#define restrictinfo_right_hash_operator(rinfo) ((rinfo)->hasheqoperator)
#endif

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

/* CASE */

/* The counter behind seq_tup_read.  The relation's pgstat_info must be set. */
#if PG_VERSION_NUM >= 160000
#define tuples_returned_of(rel) ((rel)->pgstat_info->counts.tuples_returned)
#else
#define tuples_returned_of(rel) ((rel)->pgstat_info->t_counts.t_tuples_returned)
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

#endif /* CASEOPT_COMPAT_H */
