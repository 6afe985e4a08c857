/*
 * place_agg.c
 *		Putting a CaseAgg in the place of an Aggregate.
 *
 * It simply replaces a plain, hashed or partial one.  If the order of the
 * groups can show, the Aggregate stays, with no aggregates of its own:
 *
 *		GroupAggregate				GroupAggregate
 *		  ->  Sort			=>		  ->  Sort
 *				->  Seq Scan				->  Custom Scan (CaseAgg)
 *												  ->  Seq Scan
 *
 * With grouping sets, it gets the states of the finest groups, and combines them:
 *
 *		MixedAggregate				Finalize MixedAggregate
 *		  ->  Seq Scan		=>		  ->  Custom Scan (CaseAgg)
 *											->  Seq Scan
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/planner.h"

#include "case/exec/target_list.h"
#include "case/plan/edit_plan.h"
#include "case/plan/judge_agg.h"
#include "common/decision.h"

static Var *
refer_to_output(const Aggregation *aggregation, int position)
{
	return makeVarFromTargetEntry(aggregation->remnant == REMNANT_NONE ? INDEX_VAR : OUTER_VAR,
								  list_nth(aggregation->outputs, position - 1));
}

static Node *
relink_aggref(const Aggregation *aggregation, const Aggref *aggref)
{
	ListCell *lc;

	for_each_from(lc, aggregation->outputs, aggregation->ncolumns)
	{
		TargetEntry *entry = lfirst(lc);
		Var *output;
		Aggref *final;

		if (castNode(Aggref, entry->expr)->aggno != aggref->aggno)
			continue;
		output = refer_to_output(aggregation, entry->resno);
		if (aggregation->remnant != REMNANT_FINALIZES)
			return (Node *) output;

		final = makeNode(Aggref);
		*final = *aggref;
		final->args = list_make1(makeTargetEntry((Expr *) output, 1, NULL, false));
		final->aggfilter = NULL;
		mark_partial_aggref(final, AGGSPLIT_FINAL_DESERIAL);
		return (Node *) final;
	}
	elog(ERROR, "aggregate %d is not among the outputs", aggref->aggno);
}

/* Makes an expression of the Aggregate refer to CaseAgg's outputs. */
static Node *
relink(Node *node, void *context)
{
	const Aggregation *aggregation = context;
	GroupingFunc *grouping;
	ListCell *lc;

	if (node == NULL)
		return NULL;
	if (IsA(node, Var))
	{
		Var *var = (Var *) node;
		Var *output = refer_to_output(aggregation, output_position(aggregation, var->varattno));

		output->vartypmod = var->vartypmod;
		return (Node *) output;
	}
	if (IsA(node, Aggref))
		return relink_aggref(aggregation, (Aggref *) node);
	if (!IsA(node, GroupingFunc))
		return expression_tree_mutator(node, relink, context);

	/* Without grouping sets, no key is ever left out. */
	if (aggregation->remnant != REMNANT_FINALIZES)
		return (Node *) makeConst(INT4OID, -1, InvalidOid, sizeof(int32), Int32GetDatum(0), false,
								  true);
	grouping = (GroupingFunc *) expression_tree_mutator(node, relink, context);
	foreach(lc, grouping->cols)
		lfirst_int(lc) = output_position(aggregation, (AttrNumber) lfirst_int(lc));
	return (Node *) grouping;
}

/* Returns the positions among the outputs, and cuts the list short at one that has none. */
static AttrNumber *
renumber(const Aggregation *aggregation, const AttrNumber *columns, int *ncolumns)
{
	AttrNumber *positions = palloc(*ncolumns * sizeof(AttrNumber));

	for (int i = 0; i < *ncolumns; i++)
		if ((positions[i] = output_position(aggregation, columns[i])) == 0)
			*ncolumns = i;
	return positions;
}

static void
renumber_keys(const Aggregation *aggregation, Agg *agg)
{
	ListCell *lc;

	agg->grpColIdx = renumber(aggregation, agg->grpColIdx, &agg->numCols);
	if (aggregation->remnant == REMNANT_FINALIZES)
		agg->aggsplit = AGGSPLIT_FINAL_DESERIAL;
	foreach(lc, agg->chain)
	{
		Sort *sort = (Sort *) outerPlan(lfirst(lc));

		renumber_keys(aggregation, lfirst(lc));
		if (sort != NULL)
			sort->sortColIdx = renumber(aggregation, sort->sortColIdx, &sort->numCols);
	}
}

/* Returns the Sort, which now sorts the node's groups. */
static Plan *
sort_groups(const Aggregation *aggregation, Plan *node)
{
	Sort *sort = aggregation->sort;
	Plan *plan = &sort->plan;

	sort->sortColIdx = renumber(aggregation, sort->sortColIdx, &sort->numCols);
	plan->lefttree = node;
	plan->targetlist = pass_through(node->targetlist, OUTER_VAR);
	plan->plan_rows = node->plan_rows;
	plan->startup_cost = plan->total_cost = node->total_cost;
	plan_adopt_params(plan, node);
	return plan;
}

/* For an Append or a RangeChoice whose children now return these. */
static void
pass_columns_on(Plan *plan, List *columns)
{
	if (is_range_choice(plan))
		((CustomScan *) plan)->custom_scan_tlist = columns;
	plan->targetlist = pass_through(columns, is_range_choice(plan) ? INDEX_VAR : OUTER_VAR);
}

/* Leaves the inputs with the work that the node does not do for them. */
static void
relieve_inputs(const Place *place, Plan *child, const AggReading *reading)
{
	ListCell *lc;

	foreach(lc, reading->inputs)
	{
		AggInput *input = lfirst(lc);
		Plan *plan = input->plan;

		if (input->paged)
		{
			report_applied(place, plan, (Node *) plan->qual, REASON_CASE_AGG, &reading->options);
			place->statement->cost_taken_over += plan->total_cost;
		}
		if (reading->takes_target_list)
			report_applied(place, plan, (Node *) plan->targetlist, REASON_CASE_AGG,
						   &reading->options);
		if (reading->takes_target_list || input->paged)
			plan->targetlist = input->columns;
	}

	if (reading->takes_target_list && has_separate_inputs(child))
		pass_columns_on(child,
						list_truncate(list_copy(((AggInput *) linitial(reading->inputs))->columns),
									  reading->ncolumns));
}

/* Only a HashAggregate keeps its groups for a rescan, and knows what they depend on. */
static void
allow_repeating(const Agg *agg, NodeOptions *options)
{
	int param = -1;

	options->repeats_groups = agg->aggstrategy == AGG_HASHED;
	while ((param = bms_next_member(agg->aggParams, param)) >= 0)
		options->aggregated_params = lappend_int(options->aggregated_params, param);
}

/* The node goes by its first aggregate, or else by its first key. */
static void
report_node(const Place *place, Agg *agg, const Aggregation *aggregation)
{
	const AggReading *reading = &aggregation->reading;
	List *subjects = aggregation->aggrefs;

	report_applied(place, &agg->plan, (Node *) subjects, REASON_CASE_AGG, &reading->options);
	if (!decisions_wanted() || has_something_to_report((Node *) reading->outputs) ||
		aggregation->outputs == NIL)
		return;
	report_without_case(place, &agg->plan,
						subjects != NIL ? linitial(subjects)
										: linitial_node(TargetEntry, aggregation->outputs)->expr,
						REASON_CASE_AGG, &reading->options);
}

static void
install(const Place *place, Plan **link, Aggregation *aggregation)
{
	AggReading *reading = &aggregation->reading;
	Agg *agg = (Agg *) *link;
	Plan *child = aggregation->child;
	bool sorts = aggregation->sort != NULL && agg->aggstrategy != AGG_PLAIN;
	Plan *node;
	Plan *top;

	report_node(place, agg, aggregation);
	place->statement->cost_taken_over += agg->plan.total_cost - child->total_cost;

	allow_repeating(agg, &reading->options);
	reading->options.hashed_again =
		aggregation->remnant != REMNANT_NONE &&
		(agg->aggstrategy == AGG_HASHED || agg->aggstrategy == AGG_MIXED);
	node = make_case_node(place, &case_agg_methods, &agg->plan, child, copyObject(reading->outputs),
						  &reading->options);
	relieve_inputs(place, child, reading);
	if (aggregation->sort != NULL && !sorts)
		plan_adopt_initplans(node, &aggregation->sort->plan);

	top = aggregation->remnant == REMNANT_NONE ? node : &agg->plan;
	top->targetlist = (List *) relink((Node *) agg->plan.targetlist, aggregation);
	top->qual = (List *) relink((Node *) agg->plan.qual, aggregation);
	if (top == node)
	{
		plan_adopt_initplans(node, &agg->plan);
		*link = node;
		return;
	}

	node->plan_rows = aggregation->groups;
	node->startup_cost = node->total_cost = Min(child->total_cost, agg->plan.startup_cost);
	renumber_keys(aggregation, agg);
	outerPlan(agg) = sorts ? sort_groups(aggregation, node) : node;
}

/* The keys are computed by the child.  An Append computes nothing, so its first child speaks. */
static void
report_keys(const Place *place, const Agg *agg, Plan *owner, Verdict verdict)
{
	while (has_separate_inputs(owner))
		owner = linitial(inputs_of(owner));
	for (int i = 0; i < agg->numCols; i++)
		report_declined(place, owner, list_nth(owner->targetlist, agg->grpColIdx[i] - 1), verdict);
}

void
place_case_agg(const Place *place, Plan **link)
{
	Agg *agg = (Agg *) *link;
	Aggregation aggregation;
	Verdict verdict;

	if (DO_AGGSPLIT_COMBINE(agg->aggsplit))
		return;
	verdict = judge_aggregation(place, agg, &aggregation);
	if (verdict.reason == REASON_NONE)
		install(place, link, &aggregation);
	else if (decisions_wanted())
	{
		report_declined(place, &agg->plan, (Node *) aggregation.aggrefs, verdict);
		report_keys(place, agg, aggregation.child, verdict);
	}
}
