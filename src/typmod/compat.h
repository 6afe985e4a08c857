/*
 * compat.h
 *		The differences between PostgreSQL versions that matter to typmods.
 */
#ifndef CASEOPT_TYPMOD_COMPAT_H
#define CASEOPT_TYPMOD_COMPAT_H

#include "catalog/pg_class.h"
#include "nodes/parsenodes.h"
#include "optimizer/optimizer.h"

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

#endif /* CASEOPT_TYPMOD_COMPAT_H */
