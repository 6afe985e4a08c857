/*
 * judge_join.c
 *		Whether a Hash Join can be probed by the batch, and whether that would pay.
 *
 * What depends on the size of its table is left until that has been built.
 */
#include "postgres.h"

#include <math.h>

#include "miscadmin.h"
#include "nodes/nodeFuncs.h"

#include "case/compile/compile.h"
#include "case/exec/target_list.h"
#include "case/join/core_join.h"
#include "case/plan/judge_agg.h"
#include "case/plan/judge_join.h"
#include "common/compat.h"
#include "common/may_raise.h"

/* A scan's target list often has every column, and so does not tell how many are used. */
#define TYPICAL_COLUMNS 3

/* The bytes of an entry of the stock table, apart from its values. */
#define ENTRY_OVERHEAD 40

static Reason
shape_obstacle(const HashJoin *join)
{
	const Plan *plan = &join->join.plan;
	ListCell *lc;

	if (join_is_right_semi(join->join.jointype))
		return REASON_JOIN_TYPE;
	foreach(lc, join->hashclauses)
		if (!operator_is_comparison(lfirst_node(OpExpr, lc)->opno,
									lfirst_node(OpExpr, lc)->inputcollid))
			return REASON_JOIN_OPERATOR;
	if (computes_anything(plan->targetlist))
		return REASON_JOIN_COMPUTES;
	if (expression_obstacle(
			(Node *) list_make3(join->hashclauses, join->join.joinqual, plan->qual)) != REASON_NONE)
		return REASON_JOIN_PER_ROW;
	return REASON_NONE;
}

/*
 * Where the stock join sets rows with a NULL key aside, it goes by a flag that a
 * NULL in any key but the last leaves as it was: see ExecBuildHash32Expr().
 */
static bool
has_erratic_order(const HashJoin *join)
{
	return JOIN_SETS_NULL_KEYS_ASIDE && list_length(join->hashclauses) > 1 &&
		   join_type_keeps_outer(join->join.jointype);
}

/*
 * Each of these runs over a whole batch before the next, so only one may be
 * able to fail.  The nodes above have made sure that then they cannot.
 */
static bool
keeps_order_of_errors(HashJoin *join)
{
	int failing = expression_may_fail((Node *) join->hashkeys) +
				  expression_may_fail((Node *) join->join.joinqual) +
				  expression_may_fail((Node *) join->join.plan.qual);

	return failing == 0 ||
		   (failing == 1 && !plan_may_fail_late(outerPlan(join), outerPlan(join)->targetlist));
}

/* The filter of a scan over its target list, or false if the node cannot read its pages. */
static bool
find_filter(const Place *place, const Plan *plan, List **filter)
{
	List *columns = NIL;
	List *entries;

	if (!IsA(plan, SeqScan) || plan->initPlan != NIL)
		return false;
	entries = (List *) refer_to_target_list((Node *) plan->targetlist, &columns);
	if (!is_pass_through(entries, columns) || page_reading_obstacle(place, plan) != REASON_NONE)
		return false;
	*filter = (List *) refer_to_target_list((Node *) plan->qual, &columns);
	return true;
}

/* The costliest scan and those with the same filter, unless that has too few kernels. */
static List *
choose_paged(const Place *place, Plan *child)
{
	Plan *costliest = NULL;
	List *paged = NIL;
	List *chosen = NIL;
	List *filter;
	ScanFlows flows;
	ListCell *lc;

	foreach(lc, inputs_of(child))
	{
		Plan *input = lfirst(lc);

		if ((costliest == NULL || input->total_cost > costliest->total_cost) &&
			find_filter(place, input, &chosen))
			costliest = input;
	}
	if (costliest == NULL)
		return NIL;
	flows = scan_flows(place, costliest);
	if (!gain_is_enough(pages_gain(flows.read) - rows_gain(flows.kept, TYPICAL_COLUMNS) +
						filter_gain(trial_program(place, false), chosen, flows, TYPICAL_COLUMNS)))
		return NIL;

	foreach(lc, inputs_of(child))
		if (find_filter(place, lfirst(lc), &filter) && equal(filter, chosen))
			paged = lappend_int(paged, ((Plan *) lfirst(lc))->plan_node_id);
	return paged;
}

/* Is the table expected to stay in memory, and to have no more entries than there are probes? */
static bool
is_worth_indexing(const HashJoin *join, double *entries)
{
	const Hash *hash = (const Hash *) innerPlan(join);

	*entries = Max(hash->rows_total, hash->plan.plan_rows);
	return *entries <= outerPlan(join)->plan_rows &&
		   *entries * (hash->plan.plan_width + ENTRY_OVERHEAD) <= get_hash_memory_limit();
}

/* Without options, it supposes that the pages of every Seq Scan are read. */
static double
join_gain(const Place *place, HashJoin *join, const NodeOptions *options)
{
	Flow probes = row_flow(outerPlan(join));
	double gain = setup_gain((Node *) join->hashclauses);
	double entries;
	ListCell *lc;

	foreach(lc, inputs_of(outerPlan(join)))
	{
		Plan *input = lfirst(lc);

		if (options != NULL ? list_member_int(options->paged, input->plan_node_id)
							: IsA(input, SeqScan))
			gain += pages_gain(scan_flows(place, input).read);
		else
			gain += rows_gain(row_flow(input), TYPICAL_COLUMNS) + batch_join_gain(place, input);
	}
	if (!is_worth_indexing(join, &entries))
		return gain + emitting_gain(probes, TYPICAL_COLUMNS);
	return gain + probing_gain(probes, entries) -
		   rows_gain(row_flow(&join->join.plan), TYPICAL_COLUMNS);
}

double
batch_join_gain(const Place *place, Plan *plan)
{
	check_stack_depth();
	if (!IsA(plan, HashJoin) || !caseopt_enable_batch_join)
		return 0;
	return fmax(join_gain(place, (HashJoin *) plan, NULL), 0);
}

double
rows_probing(const Place *place, Plan *plan)
{
	if (!IsA(plan, HashJoin) || !caseopt_enable_batch_join)
		return 0;
	return input_flows(place, outerPlan(plan)).read.rows;
}

/* A key that is interpreted costs what it does in the stock join, but a condition costs more. */
static Reason
gain_obstacle(const Place *place, HashJoin *join, const NodeOptions *options)
{
	Program *program = trial_program(place, false);
	Node *conditions = (Node *) list_concat_copy(join->join.joinqual, join->join.plan.qual);
	ScanFlows matches = {row_flow(outerPlan(join)), row_flow(&join->join.plan)};
	double gain = join_gain(place, join, options);
	List *columns = NIL;
	ListCell *lc;

	conditions = refer_to_target_list(conditions, &columns);
	matches.read.rows = fmax(matches.read.rows, matches.kept.rows);
	gain += filter_gain(program, (List *) conditions, matches, list_length(columns));
	foreach(lc, join->hashkeys)
		compile_expression(program, lfirst(lc), FORM_DATUM);

	if (program->too_large)
		return REASON_JOIN_TOO_LARGE;
	if (rows_probing(place, &join->join.plan) < caseopt_case_min_rows || !gain_is_enough(gain))
		return REASON_JOIN_WOULD_NOT_PAY;
	return REASON_NONE;
}

Reason
judge_join(const Place *place, const CustomScan *reader, HashJoin *join, NodeOptions *options)
{
	Plan *child = outerPlan(join);
	Reason obstacle = caseopt_enable_batch_join ? shape_obstacle(join) : REASON_JOIN_SWITCHED_OFF;

	if (obstacle != REASON_NONE)
		return obstacle;
	if (has_erratic_order(join) && place->order_shows)
		return REASON_JOIN_ORDER_OF_ROWS;
	if (changes_settings(place))
		return REASON_JOIN_SETTINGS;
	if (node_options_unpack(reader).single_rows || !keeps_order_of_errors(join))
		return REASON_JOIN_ORDER_OF_ERRORS;

	*options = (NodeOptions){.use_lookup = caseopt_enable_case_lookup,
							 .paged = choose_paged(place, child),
							 .peeks = plan_may_raise_late(child)};
	return gain_obstacle(place, join, options);
}
