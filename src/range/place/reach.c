/*
 * reach.c
 *		Which of a query's conditions a relation's rows must pass on their own.
 *
 * Dropping a row from the nullable side of an outer join puts a row of NULLs
 * in its place, so conditions from above stop there.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "optimizer/optimizer.h"
#include "parser/parsetree.h"

#include "range/place/reach.h"

typedef struct Descent
{
	Index relid;
	List *clauses; /* collected on the way back up from the relation */
	bool stopped;  /* an outer join has been passed */
} Descent;

static void
collect(Descent *descent, Node *quals)
{
	if (!descent->stopped)
		descent->clauses = list_concat(descent->clauses, (List *) quals);
}

/* Returns whether the relation is under this node. */
static bool
descend(Node *node, Descent *descent)
{
	const JoinExpr *join;
	ListCell *lc;

	check_stack_depth();

	if (IsA(node, RangeTblRef))
		return (Index) ((RangeTblRef *) node)->rtindex == descent->relid;

	if (IsA(node, FromExpr))
	{
		foreach(lc, ((FromExpr *) node)->fromlist)
		{
			if (descend(lfirst(lc), descent))
			{
				collect(descent, ((FromExpr *) node)->quals);
				return true;
			}
		}
		return false;
	}

	join = castNode(JoinExpr, node);
	if (descend(join->larg, descent))
	{
		if (join->jointype == JOIN_INNER || join->jointype == JOIN_SEMI)
			collect(descent, join->quals);
		else if (join->jointype != JOIN_LEFT && join->jointype != JOIN_ANTI)
			descent->stopped = true;
		return true;
	}
	if (descend(join->rarg, descent))
	{
		if (join->jointype == JOIN_INNER || join->jointype == JOIN_SEMI ||
			join->jointype == JOIN_LEFT || join->jointype == JOIN_ANTI)
			collect(descent, join->quals);
		descent->stopped |= join->jointype != JOIN_INNER;
		return true;
	}
	return false;
}

bool
clause_uses_only(PlannerInfo *root, Index relid, Node *clause)
{
	int only;

	return bms_get_singleton_member(pull_varnos(root, clause), &only) && (Index) only == relid;
}

List *
clauses_reaching(PlannerInfo *root, Index relid)
{
	Descent descent = {.relid = relid};
	ListCell *lc;

	foreach(lc, planner_rt_fetch(relid, root)->securityQuals)
		collect(&descent, lfirst(lc));
	descend((Node *) root->parse->jointree, &descent);
	return descent.clauses;
}

bool
output_test_reaches(PlannerInfo *root, Index relid, Expr *test)
{
	Descent descent = {.relid = relid};

	return clause_uses_only(root, relid, (Node *) test) &&
		   descend((Node *) root->parse->jointree, &descent) && !descent.stopped;
}
