/*
 * sort_key.c
 *		An order that a query wants, in terms of one table's columns.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "catalog/pg_aggregate.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/appendinfo.h"
#include "optimizer/pathnode.h"
#include "utils/lsyscache.h"
#include "utils/syscache.h"
#include "utils/typcache.h"

#include "common/compat.h"
#include "common/decision.h"
#include "common/expr_build.h"
#include "common/may_raise.h"
#include "preimage/registration/inlined.h"
#include "range/order/offer_log.h"
#include "range/order/sort_key.h"
#include "range/planning.h"

/* Rules speak of a type's default order, and of the bytes of a text. */
static bool
is_order_of_rules(const SortKey *key)
{
	Oid type = getBaseType(exprType((Node *) key->expression));

	return key->opfamily == lookup_type_cache(type, TYPECACHE_BTREE_OPFAMILY)->btree_opf &&
		   (!OidIsValid(key->collation) || lc_collate_is_c(key->collation));
}

static bool
has_index_on_its_column(const RelOptInfo *rel, Node *expression)
{
	List *columns = pull_vars_of_level(expression, 0);
	ListCell *lc;

	if (columns == NIL || !IsA(linitial(columns), Var))
		return false;
	foreach(lc, rel->indexlist)
	{
		const IndexOptInfo *index = lfirst(lc);

		for (int i = 0; i < index->nkeycolumns && index->sortopfamily != NULL; i++)
			if (index->indexkeys[i] == linitial_node(Var, columns)->varattno)
				return true;
	}
	return false;
}

static bool
needs_recheck(const Ordering *ordering)
{
	return ordering->follows_settings && planning_settings_hold() != HOLD_FROM_PLANNING;
}

/*
 * A Merge Append or an OrderCheck computes the key for each row of the table,
 * whereas a sort sees only the rows that the joins have kept.
 */
static bool
may_raise_before_join(PlannerInfo *root, RelOptInfo *rel, const SortKey *key,
					  const Ordering *ordering)
{
	return bms_membership(root->all_baserels) == BMS_MULTIPLE &&
		   (IS_OTHER_REL(rel) || needs_recheck(ordering) || ordering->strays_null ||
			ordering->doubtful != NULL) &&
		   expression_may_raise((Node *) key->expression, NULL);
}

static Ordering *
prove_order(PlannerInfo *root, RelOptInfo *rel, const SortKey *key, Verdict *why_not)
{
	Ordering *ordering;
	Expr *restored;

	*why_not = VERDICT(REASON_UNUSUAL_ORDER);
	if (!is_order_of_rules(key))
		return NULL;

	ordering = ordering_of(key->expression, rel->relid, why_not);
	if (ordering == NULL &&
		(restored = inlined_restore_calls(planning->inlined, root, key->expression)) != NULL)
		ordering = ordering_of(restored, rel->relid, why_not);
	if (ordering == NULL)
		return NULL;

	/* The body of an inlined function can show what its registration does not promise. */
	if (ordering->strays_null && gives_no_null(key->expression))
		ordering->strays_null = false;

	*why_not = VERDICT(REASON_KEY_MAY_RAISE);
	if (may_raise_before_join(root, rel, key, ordering))
		return NULL;

	*why_not = VERDICT(REASON_ORDER_CAN_CHANGE);
	return ordering->follows_settings && planning_settings_hold() < HOLD_FROM_START ? NULL
																					: ordering;
}

/* Takes the key in terms of the table that the query names. */
static SortKey *
complete_key(PlannerInfo *root, RelOptInfo *rel, SortKey key)
{
	Node *expression = (Node *) key.expression;
	Verdict why_not;

	if (IS_OTHER_REL(rel))
		expression = translate_from_top_parent(root, expression, rel);
	key.expression = (Expr *) expression;

	if (!is_bare_value(expression) && has_index_on_its_column(rel, expression) &&
		budget_spend(BUDGET_DERIVING, budget_measure(BUDGET_DERIVING, expression)))
	{
		key.ordering = prove_order(root, rel, &key, &why_not);
		if (key.ordering != NULL)
			note_ordered_key(root, rel, key.expression);
		else
			decide_predicate(root, rel->relid, expression, why_not);
	}
	return memcpy(palloc(sizeof(key)), &key, sizeof(key));
}

static const EquivalenceMember *
member_of_table(const EquivalenceClass *eclass, const RelOptInfo *rel)
{
	ListCell *lc;

	foreach(lc, eclass->ec_has_volatile ? NIL : eclass->ec_members)
	{
		const EquivalenceMember *member = lfirst(lc);

		/* The members of partitions come last, and there can be thousands. */
		if (member->em_is_child)
			break;
		if (bms_equal(member->em_relids, IS_OTHER_REL(rel) ? rel->top_parent_relids : rel->relids))
			return member;
	}
	return NULL;
}

List *
sort_keys_of_pathkeys(PlannerInfo *root, RelOptInfo *rel, List *pathkeys)
{
	List *keys = NIL;
	ListCell *lc;

	foreach(lc, pathkeys)
	{
		const PathKey *pathkey = lfirst(lc);
		const EquivalenceMember *member = member_of_table(pathkey->pk_eclass, rel);

		if (member == NULL)
			break;
		keys = lappend(keys, complete_key(root, rel,
										  (SortKey){.expression = member->em_expr,
													.opfamily = pathkey->pk_opfamily,
													.type = member->em_datatype,
													.collation = pathkey->pk_eclass->ec_collation,
													.descending = pathkey_is_descending(pathkey),
													.nulls_first = pathkey->pk_nulls_first}));
	}
	return keys;
}

static Oid
sort_operator_of(Oid aggregate)
{
	HeapTuple tuple = SearchSysCache1(AGGFNOID, ObjectIdGetDatum(aggregate));
	Oid sortop;

	if (!HeapTupleIsValid(tuple))
		elog(ERROR, "cache lookup failed for aggregate %u", aggregate);
	sortop = ((Form_pg_aggregate) GETSTRUCT(tuple))->aggsortop;
	ReleaseSysCache(tuple);
	return sortop;
}

SortKey *
sort_key_of_aggregate(PlannerInfo *root, RelOptInfo *rel, const Aggref *aggref)
{
	SortKey key = {.collation = aggref->inputcollid};
	Oid sortop;

	if (list_length(aggref->args) != 1 || aggref->aggorder != NIL || aggref->aggfilter != NULL)
		return NULL;
	sortop = sort_operator_of(aggref->aggfnoid);
	if (!OidIsValid(sortop) ||
		!read_sort_operator(sortop, &key.opfamily, &key.type, &key.descending))
		return NULL;
	key.expression = linitial_node(TargetEntry, aggref->args)->expr;
	return complete_key(root, rel, key);
}

bool
sort_key_needs_recheck(const SortKey *key)
{
	return key->ordering != NULL && needs_recheck(key->ordering);
}
