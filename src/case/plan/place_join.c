/*
 * place_join.c
 *		Putting a CaseProbe below a Hash Join, so that the join can be read by the batch.
 *
 *		Custom Scan (CaseAgg)			Custom Scan (CaseAgg)
 *		  ->  Hash Join					  ->  Hash Join
 *				->  Seq Scan	=>				->  Custom Scan (CaseProbe)
 *				->  Hash							  ->  Seq Scan
 *												->  Hash
 *
 * The joins of a star are taken from the top: each CaseProbe reads the next.
 */
#include "postgres.h"

#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"

#include "case/exec/target_list.h"
#include "case/plan/edit_plan.h"
#include "case/plan/judge_join.h"
#include "common/decision.h"
#include "common/plan_tree.h"

typedef struct Narrowing
{
	List *all;	/* the outer target list, which often has every column of a table */
	List *used; /* the entries that the join refers to */
} Narrowing;

static Node *
refer_to_used(Node *node, void *context)
{
	Narrowing *narrowing = context;
	const Var *var = (const Var *) node;

	if (node == NULL || !IsA(node, Var) || (int) var->varno != OUTER_VAR)
		return expression_tree_mutator(node, refer_to_used, context);
	return (Node *) refer_to_entry(
		list_nth_node(TargetEntry, narrowing->all, var->varattno - 1)->expr, OUTER_VAR,
		&narrowing->used);
}

List *
narrow_join(HashJoin *join, List *outer_list)
{
	Narrowing narrowing = {.all = outer_list};
	PlanExpressions fields;

	plan_expressions(&join->join.plan, &fields);
	for (int i = 0; i < fields.count; i++)
		*fields.items[i].field = refer_to_used(*fields.items[i].field, &narrowing);
	return narrowing.used;
}

/* The paged inputs return their filter's columns too. */
static void
relieve_scans(const Place *place, Plan *child, const NodeOptions *options)
{
	ListCell *lc;

	foreach(lc, inputs_of(child))
	{
		Plan *scan = lfirst(lc);

		if (!list_member_int(options->paged, scan->plan_node_id))
			continue;
		report_applied(place, scan, (Node *) scan->qual, REASON_CASE_PROBE, options);
		scan->targetlist = list_copy(scan->targetlist);
		refer_to_target_list((Node *) scan->qual, &scan->targetlist);
		place->statement->cost_taken_over += scan->total_cost;
	}
}

static void
install(const Place *place, HashJoin *join, const NodeOptions *options)
{
	Plan *child = outerPlan(join);
	List *columns = narrow_join(join, pass_through(child->targetlist, OUTER_VAR));
	List *outputs = list_copy(columns);
	Plan *probe;
	ListCell *lc;

	foreach(lc, join->hashkeys)
		append_entry((Expr *) inline_target_list(lfirst(lc), OUTER_VAR, columns), INDEX_VAR,
					 &outputs);
	probe = make_case_node(place, &case_probe_methods, child, child, outputs, options);
	probe->targetlist = pass_through(columns, INDEX_VAR);
	probe->async_capable = false;

	relieve_scans(place, child, options);
	place->statement->cost_taken_over +=
		Max(join->join.plan.total_cost - child->total_cost - innerPlan(join)->total_cost, 0);
	outerPlan(join) = probe;
}

void
place_batch_joins(const Place *place, CustomScan *reader)
{
	ListCell *lc;

	foreach(lc, inputs_of(outerPlan(reader)))
	{
		HashJoin *join = lfirst(lc);
		NodeOptions options;
		Reason obstacle;

		if (!IsA(join, HashJoin))
			continue;
		obstacle = judge_join(place, reader, join, &options);
		decide_case(place->statement->stmt, &join->join.plan, make_ands_explicit(join->hashclauses),
					VERDICT(obstacle == REASON_NONE ? REASON_BATCH_JOIN : obstacle));
		if (obstacle == REASON_NONE)
			install(place, join, &options);
	}
}
