/*
 * agg.c
 *		Putting a CaseAgg in the place of an Aggregate's first half.
 *
 * CaseAgg emits partial states.  So it replaces a Partial Aggregate, and any
 * other Aggregate becomes a Finalize Aggregate above it, which keeps HAVING,
 * the select list and spilling to disk:
 *
 *		HashAggregate				Finalize HashAggregate
 *		  ->  Seq Scan		=>		  ->  Custom Scan (CaseAgg)
 *											->  Seq Scan
 *
 * Below an Append each child gets a CaseAgg, so that partitions are read by the page.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/planner.h"
#include "utils/regproc.h"

#include "case/agg/table.h"
#include "case/plan/agg_input.h"
#include "case/target_list.h"

/* With fewer rows in a group, finalizing its state costs more than the node saves. */
#define MIN_ROWS_PER_GROUP 8

/* Collects the Aggrefs, and the Vars outside them. */
static bool
collect_outputs(Node *node, void *context)
{
	Aggregation *aggregation = context;

	if (node == NULL)
		return false;
	if (IsA(node, Var))
	{
		refer_to_entry((Expr *) node, INDEX_VAR, &aggregation->outputs);
		return false;
	}
	aggregation->calls_grouping |= IsA(node, GroupingFunc);
	if (IsA(node, Aggref))
	{
		aggregation->aggrefs = lappend(aggregation->aggrefs, node);
		return false;
	}
	return expression_tree_walker(node, collect_outputs, context);
}

/* An Aggregate evaluates its arguments in the order of their states. */
static int
compare_aggrefs(const ListCell *a, const ListCell *b)
{
	const Aggref *left = lfirst(a);
	const Aggref *right = lfirst(b);

	if (left->aggtransno != right->aggtransno)
		return left->aggtransno - right->aggtransno;
	return left->aggno - right->aggno;
}

static Aggref *
as_partial(const Aggref *aggref)
{
	Aggref *partial = makeNode(Aggref);

	*partial = *aggref;
	if (partial->aggsplit == AGGSPLIT_SIMPLE)
		mark_partial_aggref(partial, AGGSPLIT_INITIAL_SERIAL);
	return partial;
}

/* Lists what CaseAgg emits, over the Aggregate's child.  Keys come in the child's order. */
static void
describe_aggregation(Aggregation *aggregation, Agg *agg)
{
	int last_aggno = -1;
	ListCell *lc;

	foreach(lc, aggregation->child->targetlist)
	{
		TargetEntry *entry = lfirst(lc);

		for (int i = 0; i < agg->numCols; i++)
		{
			if (agg->grpColIdx[i] != entry->resno)
				continue;
			append_entry((Expr *) makeVarFromTargetEntry(OUTER_VAR, entry), INDEX_VAR,
						 &aggregation->outputs);
			aggregation->keys = lappend_int(aggregation->keys, entry->resno);
			aggregation->operators = lappend_oid(aggregation->operators, agg->grpOperators[i]);
			aggregation->collations = lappend_oid(aggregation->collations, agg->grpCollations[i]);
		}
	}
	collect_outputs((Node *) list_make2(agg->plan.targetlist, agg->plan.qual), aggregation);
	aggregation->ncolumns = list_length(aggregation->outputs);

	list_sort(aggregation->aggrefs, compare_aggrefs);
	foreach(lc, aggregation->aggrefs)
	{
		Aggref *aggref = lfirst(lc);
		const AggregateKind *kind = aggregate_kind(aggref);

		if (kind == NULL)
			aggregation->unsupported = aggref;
		else if (aggref->aggno != last_aggno)
		{
			append_entry((Expr *) as_partial(aggref), INDEX_VAR, &aggregation->outputs);
			aggregation->adds_floats |= (kind->flags & AGG_ADDS_FLOATS) != 0;
		}
		last_aggno = aggref->aggno;
	}
}

/* The expressions that the child computes for the keys.  An Append computes none itself. */
static List *
key_expressions(const Agg *agg, Plan *child, Plan **owner)
{
	List *keys = NIL;

	*owner = child;
	while (IsA(*owner, Append) && ((Append *) *owner)->appendplans != NIL)
		*owner = linitial(((Append *) *owner)->appendplans);
	for (int i = 0; i < agg->numCols; i++)
		keys = lappend(
			keys, list_nth_node(TargetEntry, (*owner)->targetlist, agg->grpColIdx[i] - 1)->expr);
	return keys;
}

static const char *
shape_obstacle(const Place *place, const Agg *agg, const Aggregation *aggregation)
{
	if (place->statement->obstacle != NULL)
		return place->statement->obstacle;
	if (agg->groupingSets != NIL || agg->chain != NIL)
		return "the aggregation has grouping sets";
	if (aggregation->calls_grouping && agg->aggsplit != AGGSPLIT_SIMPLE)
		return "the aggregation calls GROUPING()";
	return row_count_obstacle(rows_to_aggregate(place, aggregation->child));
}

static const char *
aggregation_obstacle(const Place *place, const Agg *agg, const Aggregation *aggregation)
{
	int naggregates = list_length(aggregation->outputs) - aggregation->ncolumns;
	const Aggref *unsupported = aggregation->unsupported;

	if (unsupported != NULL)
		return unsupported->aggdistinct != NIL || unsupported->aggorder != NIL
				   ? "an aggregate has DISTINCT or ORDER BY"
				   : psprintf("the aggregate %s has no kernel",
							  format_procedure(unsupported->aggfnoid));
	if (list_length(aggregation->outputs) > MaxTupleAttributeNumber)
		return "there are too many columns";
	if (agg->numCols == 0 && aggregation->ncolumns > 0)
		return "a column is neither grouped nor aggregated";

	/* A flush would regroup the additions of a subtotal that is otherwise always the same. */
	if (aggregation->adds_floats && agg->numCols > 0 && agg->aggsplit != AGGSPLIT_SIMPLE &&
		!place->in_parallel)
		return "floats are summed for each partition";

	if (!nodes_are_forced() && agg->numCols > 0 &&
		(aggregation->groups * MIN_ROWS_PER_GROUP > rows_to_aggregate(place, aggregation->child) ||
		 aggregation->groups > table_max_groups(aggregation->ncolumns, naggregates)))
		return "too many groups are expected";
	return expression_obstacle((Node *) aggregation->outputs);
}

/* The children of an Append that should each get a CaseAgg, or NIL. */
static List *
separate_inputs(const Place *place, const Agg *agg, const Aggregation *aggregation)
{
	Append *append = (Append *) aggregation->child;
	int count;

	/* A parallel plan regroups the additions of floats anyway. */
	if (!IsA(append, Append) || append->nasyncplans > 0 ||
		(aggregation->adds_floats && !(place->in_parallel && append->plan.parallel_aware)))
		return NIL;

	count = list_length(append->appendplans);
	if (!nodes_are_forced() &&
		(rows_to_aggregate(place, &append->plan) < (double) count * caseopt_case_min_rows ||
		 (agg->numCols > 0 &&
		  aggregation->groups * count * MIN_ROWS_PER_GROUP > append->plan.plan_rows)))
		return NIL;
	return append->appendplans;
}

typedef struct Relinking
{
	List *outputs;
	int varno;
	bool finalize;
} Relinking;

/* Makes an expression of the Aggregate refer to CaseAgg's outputs. */
static Node *
relink(Node *node, void *context)
{
	Relinking *relinking = context;
	Aggref *aggref = (Aggref *) node;
	ListCell *lc;

	if (node != NULL && IsA(node, Var))
		return (Node *) refer_to_entry((Expr *) node, relinking->varno, &relinking->outputs);
	if (node == NULL || !IsA(node, Aggref))
		return expression_tree_mutator(node, relink, context);

	foreach(lc, relinking->outputs)
	{
		TargetEntry *entry = lfirst(lc);
		Var *state;
		Aggref *final;

		if (!IsA(entry->expr, Aggref) || ((Aggref *) entry->expr)->aggno != aggref->aggno)
			continue;
		state = makeVarFromTargetEntry(relinking->varno, entry);
		if (!relinking->finalize)
			return (Node *) state;

		final = makeNode(Aggref);
		*final = *aggref;
		final->args = list_make1(makeTargetEntry((Expr *) state, 1, NULL, false));
		final->aggfilter = NULL;
		mark_partial_aggref(final, AGGSPLIT_FINAL_DESERIAL);
		return (Node *) final;
	}
	elog(ERROR, "aggregate %d is not among the outputs", aggref->aggno);
}

static void
make_finalizing(Agg *agg, const Aggregation *aggregation)
{
	Relinking relinking = {aggregation->outputs, OUTER_VAR, true};
	AttrNumber *key_columns = palloc(agg->numCols * sizeof(AttrNumber));

	agg->plan.targetlist = (List *) relink((Node *) agg->plan.targetlist, &relinking);
	agg->plan.qual = (List *) relink((Node *) agg->plan.qual, &relinking);
	agg->aggsplit = AGGSPLIT_FINAL_DESERIAL;

	for (int i = 0; i < agg->numCols; i++)
		key_columns[i] = key_position(aggregation, agg->grpColIdx[i]);
	agg->grpColIdx = key_columns;
}

static Plan *
make_case_agg(const Place *place, Agg *agg, const Aggregation *aggregation, AggInput *input)
{
	NodeOptions options = {input->mode, caseopt_enable_case_lookup, aggregation->operators,
						   aggregation->collations};
	Plan *child = input->child;
	Plan *plan =
		&make_case_node(place, &case_agg_methods, &agg->plan, child, input->outputs, &options)
			 ->scan.plan;

	plan->plan_rows = aggregation->groups;
	plan->startup_cost = plan->total_cost = child->total_cost;
	if (agg->aggsplit != AGGSPLIT_SIMPLE)
		plan->targetlist = (List *) relink((Node *) agg->plan.targetlist,
										   &(Relinking){aggregation->outputs, INDEX_VAR, false});

	if (input->mode == INPUT_PAGES)
	{
		report_applied(place, child, (Node *) child->qual, "CaseAgg", input->mode);
		place->statement->cost_taken_over += child->total_cost;
	}
	if (input->takes_target_list)
	{
		report_applied(place, child, (Node *) child->targetlist, "CaseAgg", input->mode);
		child->targetlist = input->columns;
	}
	return plan;
}

static void
install(const Place *place, Plan **link, const Aggregation *aggregation, List *inputs)
{
	Agg *agg = (Agg *) *link;
	Plan *top = aggregation->child;
	AggInput *first = linitial(inputs);
	ListCell *lc;

	report_applied(place, &agg->plan, (Node *) aggregation->aggrefs, "CaseAgg", first->mode);
	place->statement->cost_taken_over += agg->plan.total_cost - top->total_cost;

	if (first->child == top)
		top = make_case_agg(place, agg, aggregation, first);
	else
	{
		List *nodes = NIL;

		foreach(lc, inputs)
			nodes = lappend(nodes, make_case_agg(place, agg, aggregation, lfirst(lc)));
		((Append *) top)->appendplans = nodes;
		top->targetlist = pass_through(((Plan *) linitial(nodes))->targetlist, OUTER_VAR);
		top->plan_rows = aggregation->groups * list_length(inputs);
		top->allParam = bms_union(top->allParam, agg->plan.allParam);
		top->extParam = bms_union(top->extParam, agg->plan.allParam);
	}

	if (aggregation->sort != NULL)
		top = sort_states(agg, aggregation, top);

	if (agg->aggsplit == AGGSPLIT_SIMPLE)
	{
		make_finalizing(agg, aggregation);
		outerPlan(agg) = top;
	}
	else
	{
		top->initPlan = list_concat(top->initPlan, agg->plan.initPlan);
		*link = top;
	}
}

/* Sets *inputs to what each CaseAgg would read. */
static const char *
plan_inputs(const Place *place, Agg *agg, const Aggregation *aggregation, List **inputs)
{
	List *children = separate_inputs(place, agg, aggregation);
	ListCell *lc;

	foreach(lc, children != NIL ? children : list_make1(aggregation->child))
	{
		AggInput *input = palloc0(sizeof(AggInput));
		const char *obstacle = plan_agg_input(place, aggregation, lfirst(lc), input);

		if (obstacle != NULL)
			return obstacle;
		*inputs = lappend(*inputs, input);
	}
	return NULL;
}

void
place_case_agg(const Place *place, Plan **link)
{
	Agg *agg = (Agg *) *link;
	Place here = *place;
	Aggregation aggregation = {.child = outerPlan(agg)};
	List *inputs = NIL;
	List *keys;
	Plan *key_owner;
	const char *obstacle;

	if (agg->aggsplit != AGGSPLIT_SIMPLE && agg->aggsplit != AGGSPLIT_INITIAL_SERIAL)
		return;
	if (agg->aggstrategy == AGG_SORTED)
		look_below_sort(agg, &aggregation);
	here.in_parallel |= aggregation.gather != NULL;
	keys = key_expressions(agg, aggregation.child, &key_owner);
	if (!contains_conditional((Node *) list_make3(agg->plan.targetlist, agg->plan.qual, keys)))
		return;

	describe_aggregation(&aggregation, agg);
	if (contains_case((Node *) list_make2(aggregation.aggrefs, keys)))
		obstacle = shape_obstacle(&here, agg, &aggregation);
	else
		obstacle = "no aggregate or group key has a CASE or a FILTER";
	if (obstacle == NULL)
	{
		aggregation.groups = estimate_groups(&here, agg, key_owner, keys);
		obstacle = aggregation_obstacle(&here, agg, &aggregation);
	}
	if (obstacle == NULL && agg->aggstrategy == AGG_SORTED)
		obstacle = sorted_obstacle(agg, &aggregation);
	if (obstacle == NULL)
		obstacle = plan_inputs(&here, agg, &aggregation, &inputs);

	if (obstacle == NULL)
		install(&here, link, &aggregation, inputs);
	else
	{
		report_declined(&here, &agg->plan, (Node *) aggregation.aggrefs, obstacle);
		report_declined(&here, key_owner, (Node *) keys, obstacle);
	}
}
