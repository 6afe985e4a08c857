/*
 * rewrite.c
 *		Replacing long CASEs in a finished plan by hash lookups.
 *
 * By now indexes are matched, partitions pruned and remote queries written,
 * all from the CASE as the user wrote it.  Index conditions, and whatever a
 * foreign or custom scan holds, have meaning to other code and stay as they are.
 */
#include "postgres.h"

#include "jit/jit.h"
#include "optimizer/optimizer.h"

#include "case/lookup/expression.h"
#include "case/lookup/rewrite.h"
#include "compat.h"
#include "plan_tree.h"
#include "settings.h"

/*
 * The planner charges every row for every comparison, and turns JIT on by that
 * cost.  From this many on, the cost is mostly of work that is gone, and what
 * is left of the CASE can take the compiler longer than the query.
 */
#define JIT_OFF_COMPARISONS 32

typedef struct PlanWalk
{
	LookupRewrite rewrite;
	Cost saved;	   /* by the node at hand and those below it */
	bool repeated; /* may the node run many times?  Its estimate is for one. */
} PlanWalk;

static void
rewrite_list(PlanWalk *walk, List **list, double rows)
{
	int64 replaced = walk->rewrite.replaced;

	if (list == NULL || *list == NIL)
		return;

	walk->rewrite.rows = walk->repeated || caseopt_case_min_rows == 0 ? LOOKUP_MANY_ROWS : rows;
	*list = (List *) lookup_rewrite_expression((Node *) *list, &walk->rewrite);

	/* Half of them, since the planner charges an IN list for half of its values. */
	if (rows < LOOKUP_MANY_ROWS)
		walk->saved += rows * (double) (walk->rewrite.replaced - replaced) * cpu_operator_cost / 2;
}

static void
rewrite_node(PlanWalk *walk, Node **node, double rows)
{
	List *list;

	if (*node == NULL)
		return;

	list = list_make1(*node);
	rewrite_list(walk, &list, rows);
	*node = linitial(list);
}

/* An aggregate's argument stands in the target list, and is evaluated for each row of the input. */
static double
projected_rows(const Plan *plan)
{
	if (IsA(plan, Agg) || IsA(plan, ModifyTable))
		return plan->lefttree->plan_rows;
	return plan->plan_rows;
}

static void
rewrite_expressions(PlanWalk *walk, Plan *plan)
{
	double rows = projected_rows(plan);

	walk->rewrite.plan = plan;
	rewrite_list(walk, &plan->targetlist, rows);

	/* A plan does not say how many rows its conditions are tested on. */
	rewrite_list(walk, &plan->qual, LOOKUP_MANY_ROWS);

	if (IsA(plan, NestLoop) || IsA(plan, MergeJoin) || IsA(plan, HashJoin))
		rewrite_list(walk, &((Join *) plan)->joinqual, LOOKUP_MANY_ROWS);

	switch (nodeTag(plan))
	{
		case T_Result:
			rewrite_node(walk, &((Result *) plan)->resconstantqual, 1);
			break;
		case T_FunctionScan:
			rewrite_list(walk, &((FunctionScan *) plan)->functions, 1);
			break;
		case T_HashJoin:
			rewrite_list(walk, &((HashJoin *) plan)->hashclauses, LOOKUP_MANY_ROWS);
			rewrite_list(walk, &((HashJoin *) plan)->hashkeys, LOOKUP_MANY_ROWS);
			break;
		case T_Hash:
			rewrite_list(walk, &((Hash *) plan)->hashkeys, LOOKUP_MANY_ROWS);
			break;
		case T_ModifyTable:
		{
			ModifyTable *modify = (ModifyTable *) plan;

			rewrite_list(walk, &modify->returningLists, rows);
			rewrite_list(walk, &modify->withCheckOptionLists, rows);
			rewrite_list(walk, &modify->onConflictSet, rows);
			rewrite_node(walk, &modify->onConflictWhere, rows);
			rewrite_list(walk, merge_actions_of(modify), rows);
			rewrite_list(walk, merge_join_conditions_of(modify), rows);
			break;
		}
		default:
			break;
	}
}

/*
 * The plan cache compares costs.  Where the keys are parameters, only a custom
 * plan has a lookup, and it must not look as slow as the generic one.
 */
static void
lower_cost(PlanWalk *walk, Plan *plan)
{
	/* A node such as Limit was charged for only a part of what is below it. */
	if (walk->saved > plan->total_cost)
		walk->saved = 0;
	plan->total_cost -= walk->saved;
	plan->startup_cost = Min(plan->startup_cost, plan->total_cost);
}

/* A parent goes first, so that its recorded CASE shows the child's expressions as they were. */
static void
visit_plan(Plan **link, void *context)
{
	PlanWalk *walk = context;
	Plan *plan = *link;
	bool repeated = walk->repeated;
	Cost saved_by_others = walk->saved;

	walk->saved = 0;

	/* A node that depends on a parameter from outside runs again whenever that changes. */
	walk->repeated = repeated || !bms_is_empty(plan->extParam);
	if (!IsA(plan, CustomScan) && !IsA(plan, ForeignScan))
		rewrite_expressions(walk, plan);

	/* A custom scan may do the work of a sequential scan below it, from that scan's expressions. */
	if (!IsA(plan, CustomScan) || plan->lefttree == NULL || !IsA(plan->lefttree, SeqScan))
		plan_visit_children(plan, visit_plan, walk);

	lower_cost(walk, plan);
	walk->saved += saved_by_others;
	walk->repeated = repeated;
}

void
lookup_rewrite_plan(PlannedStmt *stmt)
{
	PlanWalk walk = {.rewrite.stmt = stmt};

	plan_visit_roots(stmt, visit_plan, &walk);
	if (walk.rewrite.replaced >= JIT_OFF_COMPARISONS)
		stmt->jitFlags = PGJIT_NONE;
}
