/*
 * place_lookups.c
 *		Replacing long CASEs in a finished plan by hash lookups.
 *
 * By now indexes are matched, partitions pruned and remote queries written,
 * all from the CASE as the user wrote it.  Index conditions, and whatever a
 * foreign or custom scan holds or has below it, have meaning to other code and
 * stay as they are.
 */
#include "postgres.h"

#include "jit/jit.h"
#include "optimizer/optimizer.h"

#include "case/exec/node_plan.h"
#include "case/lookup/lookup_rewrite.h"
#include "case/plan/place_lookups.h"
#include "common/plan_tree.h"
#include "common/settings.h"

/*
 * The planner charges every row for every comparison, and turns JIT on by that
 * cost.  From this many on, the cost is mostly of work that is gone, and what
 * is left of the CASE can take the compiler longer than the query.
 */
#define JIT_OFF_COMPARISONS 32

typedef struct PlanWalk
{
	LookupRewrite rewrite;
	Cost saved;		  /* by the node at hand and those below it */
	bool repeated;	  /* may the node run many times?  Its estimate is for one. */
	Bitmapset *paged; /* the scans whose expressions a CASE node compiles */
} PlanWalk;

static void
rewrite_field(PlanWalk *walk, Node **field, double rows)
{
	int64 replaced = walk->rewrite.replaced;

	walk->rewrite.rows = walk->repeated || caseopt_case_min_rows == 0 ? LOOKUP_MANY_ROWS : rows;
	*field = lookup_rewrite_expression(*field, &walk->rewrite);

	/* Half of them, since the planner charges an IN list for half of its values. */
	if (rows < LOOKUP_MANY_ROWS)
		walk->saved += rows * (double) (walk->rewrite.replaced - replaced) * cpu_operator_cost / 2;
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
	/* A plan does not say how many rows its conditions are tested on. */
	double rows[] = {[FIELD_PROJECTION] = projected_rows(plan),
					 [FIELD_TEST] = LOOKUP_MANY_ROWS,
					 [FIELD_ONCE] = 1};
	PlanExpressions fields;

	walk->rewrite.plan = plan;
	plan_expressions(plan, &fields);
	for (int i = 0; i < fields.count; i++)
		if (fields.items[i].use != FIELD_AS_PLANNED && *fields.items[i].field != NULL)
			rewrite_field(walk, fields.items[i].field, rows[fields.items[i].use]);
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
	if (is_case_node(plan))
		walk->paged = add_paged_inputs(walk->paged, (CustomScan *) plan);
	if (is_case_agg(plan) ||
		(!plan_is_extension(plan) &&
		 !(IsA(plan, SeqScan) && bms_is_member(plan->plan_node_id, walk->paged))))
		rewrite_expressions(walk, plan);

	if (is_case_node(plan) || !plan_is_extension(plan))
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
