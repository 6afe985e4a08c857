/*
 * compat.h
 *		Every difference between the supported PostgreSQL versions.
 */
#ifndef CASEOPT_COMPAT_H
#define CASEOPT_COMPAT_H

#if PG_VERSION_NUM < 140000 || PG_VERSION_NUM >= 190000
#error "caseopt supports PostgreSQL 14 to 18; point PG_CONFIG at one of those"
#endif

#if PG_VERSION_NUM >= 160000
#include "varatt.h"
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
#else
#define function_aclcheck(function, role) pg_proc_aclcheck(function, role, ACL_EXECUTE)
#endif

#if PG_VERSION_NUM >= 150000
#define analyze_with_parameters(raw, text, types, count) \
	parse_analyze_varparams(raw, text, types, count, NULL)
#else
#define analyze_with_parameters(raw, text, types, count) \
	parse_analyze_varparams(raw, text, types, count)
#endif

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
#include "access/relation.h"
#include "utils/rel.h"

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
#include "funcapi.h"
#include "miscadmin.h"
#include "utils/tuplestore.h"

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

#endif /* CASEOPT_COMPAT_H */
