/*
 * index_need.c
 *		What kind of index a range needs, and whether the planner had one.
 *
 * Whether the plan uses the index does not matter: if the planner had one and
 * preferred another way, a second one would not help.
 */
#include "postgres.h"

#include "access/stratnum.h"
#include "access/sysattr.h"
#include "catalog/catalog.h"
#include "catalog/pg_collation.h"
#include "catalog/pg_operator.h"
#include "catalog/pg_opfamily.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "optimizer/restrictinfo.h"
#include "parser/parsetree.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/typcache.h"

#include "common/compat.h"
#include "range/place/text_index.h"
#include "track/index_need.h"

typedef struct Search
{
	RelOptInfo *rel;
	Expr *range;
	Bitmapset *filtered; /* the columns in its filters, as pull_varattnos() numbers them */
	List *needs;
} Search;

bool
index_key_meets(const IndexNeed *need, Oid family, Oid collation)
{
	int strategy;

	if (op_in_opfamily(need->opno, family) &&
		(!OidIsValid(collation) || collation == need->collation))
		return true;

	strategy = get_op_opfamily_strategy(need->opno, TEXT_BTREE_FAM_OID);
	return strategy != InvalidStrategy &&
		   compares_bytes(TEXT_BTREE_FAM_OID, strategy, need->collation) &&
		   compares_bytes(family, strategy, collation);
}

/* A later key of an ordered index helps only if the query limits those before it. */
static bool
index_meets(const Search *search, const IndexOptInfo *index, const IndexNeed *need)
{
	for (int key = 0; key < index->nkeycolumns; key++)
	{
		int column = index->indexkeys[key];

		if (column == need->column &&
			index_key_meets(need, index->opfamily[key], index->indexcollations[key]))
			return index->indpred == NIL || index->predOK ||
				   predicate_implied_by(index->indpred, list_make1(search->range), false);
		if (index->sortopfamily != NULL &&
			!bms_is_member(column - FirstLowInvalidHeapAttributeNumber, search->filtered))
			break;
	}
	return false;
}

static bool
is_prefix_test(const OpExpr *test)
{
	const Const *pattern = llast(test->args);
	const text *value;

	if (test->opno != OID_TEXT_LIKE_OP)
		return get_opcode(test->opno) == F_STARTS_WITH;
	if (!IsA(pattern, Const) || pattern->constisnull)
		return false;
	value = DatumGetTextPP(pattern->constvalue);
	return VARSIZE_ANY_EXHDR(value) > 0 && strchr("%_", *VARDATA_ANY(value)) == NULL;
}

/* Returns NULL unless a btree index on a column could serve the test. */
static IndexNeed *
need_of_test(const Search *search, Node *operand, Oid opno, Oid collation)
{
	const Var *var =
		(Var *) (IsA(operand, RelabelType) ? (Node *) ((RelabelType *) operand)->arg : operand);
	IndexNeed *need;
	int strategy;

	if (!IsA(var, Var) || (Index) var->varno != search->rel->relid || var->varattno <= 0)
		return NULL;
	strategy = get_op_opfamily_strategy(
		opno, lookup_type_cache(var->vartype, TYPECACHE_BTREE_OPFAMILY)->btree_opf);
	if (strategy == InvalidStrategy)
		return NULL;

	need = palloc(sizeof(IndexNeed));
	*need = (IndexNeed){.column = var->varattno,
						.is_equality = strategy == BTEqualStrategyNumber,
						.opno = opno,
						.collation = collation};
	return need;
}

static IndexNeed *
need_of(const Search *search, Node *test)
{
	const OpExpr *op = (OpExpr *) test;
	const ScalarArrayOpExpr *any = (ScalarArrayOpExpr *) test;

	if (IsA(test, ScalarArrayOpExpr) && any->useOr)
		return need_of_test(search, linitial(any->args), any->opno, any->inputcollid);
	if (!IsA(test, OpExpr))
		return NULL;
	if (is_prefix_test(op))
		return need_of_test(search, linitial(op->args), TextGreaterEqualOperator, C_COLLATION_OID);
	return need_of_test(search, linitial(op->args), op->opno, op->inputcollid);
}

/* Adds the needs of a condition to the search, and returns whether indexes can serve it. */
static bool
collect_needs(Search *search, Node *condition)
{
	IndexNeed *need;
	ListCell *lc;

	check_stack_depth();
	if (is_andclause(condition) || is_orclause(condition))
	{
		List *parts = ((BoolExpr *) condition)->args;
		int first = list_length(search->needs);
		int served = 0;

		foreach(lc, parts)
			served += collect_needs(search, lfirst(lc));
		if (served < (is_andclause(condition) ? 1 : list_length(parts)))
			return false;
		for_each_from(lc, search->needs, first)
			((IndexNeed *) lfirst(lc))->is_met = true;
		return true;
	}

	need = need_of(search, condition);
	if (need == NULL)
		return false;
	foreach(lc, search->rel->indexlist)
		need->is_met |= index_meets(search, lfirst(lc), need);
	search->needs = lappend(search->needs, need);
	return need->is_met;
}

/* An index on a partitioned table reaches its partitions.  Plain inheritance has no such index. */
static void
name_table(PlannerInfo *root, Index relid, IndexNeed *need)
{
	const AppendRelInfo *link = root->append_rel_array ? root->append_rel_array[relid] : NULL;

	if (link != NULL &&
		planner_rt_fetch(link->parent_relid, root)->relkind == RELKIND_PARTITIONED_TABLE)
	{
		need->column = link->parent_colnos[need->column - 1];
		name_table(root, link->parent_relid, need);
	}
	else
		need->relation = planner_rt_fetch(relid, root)->relid;
}

/* Partitions and ranges repeat each other.  What is missing counts for more than what is there. */
static List *
merge_need(List *needs, IndexNeed *need)
{
	int alike = 0;
	ListCell *lc;

	foreach(lc, needs)
	{
		IndexNeed *old = lfirst(lc);

		if (needs_share_column(old, need))
		{
			if (!need->is_met && (old->is_met || need_covers(need, old)))
				*old = *need;
			return needs;
		}
		alike += old->is_met == need->is_met;
	}
	return alike < MAX_NEEDS ? lappend(needs, need) : needs;
}

static bool
can_be_indexed(const RangeTblEntry *rte)
{
	return rte->rtekind == RTE_RELATION && !rte->inh && !IsCatalogRelationOid(rte->relid) &&
		   (rte->relkind == RELKIND_RELATION || rte->relkind == RELKIND_MATVIEW);
}

List *
index_needs_add(List *needs, PlannerInfo *root, Index relid, Expr *range)
{
	Search search = {.rel = root->simple_rel_array[relid], .range = range};
	ListCell *lc;

	if (!can_be_indexed(planner_rt_fetch(relid, root)))
		return needs;

	pull_varattnos((Node *) extract_actual_clauses(search.rel->baserestrictinfo, false), relid,
				   &search.filtered);
	(void) collect_needs(&search, (Node *) range);
	foreach(lc, search.needs)
	{
		name_table(root, relid, lfirst(lc));
		needs = merge_need(needs, lfirst(lc));
	}
	return needs;
}
