/*
 * judge_agg.c
 *		Whether a CaseAgg can compute an Aggregate, and whether that would pay.
 *
 * Where the Aggregate reads a Sort, CaseAgg would go below that, and only its
 * groups would be sorted.  The rows are then aggregated in the order of the
 * scan, so nothing may depend on the order.
 */
#include "postgres.h"

#include <math.h>

#include "access/htup_details.h"
#include "access/transam.h"
#include "catalog/pg_aggregate.h"
#include "catalog/pg_proc.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "optimizer/planner.h"
#include "utils/lsyscache.h"
#include "utils/typcache.h"

#include "case/agg/aggregates.h"
#include "case/exec/target_list.h"
#include "case/plan/judge_agg.h"
#include "case/plan/row_order.h"
#include "common/compat.h"
#include "common/function_traits.h"
#include "common/hashing.h"

static bool
find_aggrefs(Node *node, void *context)
{
	List **aggrefs = context;

	if (node == NULL || !IsA(node, Aggref))
		return expression_tree_walker(node, find_aggrefs, context);
	*aggrefs = lappend(*aggrefs, node);
	return false;
}

List *
collect_aggrefs(List *aggrefs, Node *expr)
{
	find_aggrefs(expr, (void *) &aggrefs);
	return aggrefs;
}

/* A stock Aggregate gives the values to the transition function in their order. */
static bool
distinct_can_be_hashed(Aggref *aggref)
{
	Node *argument = (Node *) aggregate_argument(aggref);

	if (!aggregate_has_kernel(aggref) ||
		!linitial_node(SortGroupClause, aggref->aggdistinct)->hashable ||
		!hash_follows_equality(exprType(argument), exprCollation(argument)) ||
		(type_is_collatable(exprType(argument)) && !OidIsValid(exprCollation(argument))))
		return false;
	return aggregates_order_effect(list_make1(aggref)) != ORDER_DECIDES_VALUES;
}

static bool
calls_volatile_function(const Aggref *aggref)
{
	AggregateFunctions functions = aggregate_functions(aggref);

	return func_volatile(functions.transition) == PROVOLATILE_VOLATILE ||
		   (OidIsValid(functions.final) && func_volatile(functions.final) == PROVOLATILE_VOLATILE);
}

/* A kernel hands on only the part of a state that the server's own aggregates read. */
static bool
borrows_kernel_state(const Aggref *aggref, List *aggrefs)
{
	ListCell *lc;

	if (aggref->aggfnoid < FirstGenbkiObjectId)
		return false;
	foreach(lc, aggrefs)
		if (lfirst_node(Aggref, lc)->aggtransno == aggref->aggtransno &&
			aggregate_has_kernel(lfirst(lc)))
			return true;
	return false;
}

Verdict
judge_aggregates(List *aggrefs)
{
	ListCell *lc;

	foreach(lc, aggrefs)
	{
		Aggref *aggref = lfirst(lc);

		if (aggref->aggkind != AGGKIND_NORMAL || aggref->aggorder != NIL ||
			(aggref->aggdistinct != NIL && !distinct_can_be_hashed(aggref)))
			return VERDICT(REASON_ORDERED_AGGREGATE, .function = aggref->aggfnoid);
		if (!aggregate_has_kernel(aggref) && calls_volatile_function(aggref))
			return VERDICT(REASON_VOLATILE_AGGREGATE, .function = aggref->aggfnoid);
		if (borrows_kernel_state(aggref, aggrefs))
			return VERDICT(REASON_SHARED_STATE, .function = aggref->aggfnoid);
	}
	return VERDICT(expression_obstacle((Node *) aggrefs));
}

/* With grouping sets, an Aggregate has one of its kind for each further sort or hash table. */
static List *
phases_of(const Agg *agg)
{
	return lcons(unconstify(Agg *, agg), list_copy(agg->chain));
}

static void
add_column(Aggregation *aggregation, TargetEntry *entry)
{
	append_entry((Expr *) makeVarFromTargetEntry(OUTER_VAR, entry), INDEX_VAR,
				 &aggregation->outputs);
	aggregation->columns = lappend_int(aggregation->columns, entry->resno);
	aggregation->ncolumns++;
}

static void
add_key(Aggregation *aggregation, const Agg *phase, TargetEntry *entry)
{
	for (int i = 0; i < phase->numCols; i++)
	{
		if (phase->grpColIdx[i] != entry->resno ||
			(output_position(aggregation, entry->resno) > 0 &&
			 llast_oid(aggregation->operators) == phase->grpOperators[i]))
			continue;
		add_column(aggregation, entry);
		aggregation->operators = lappend_oid(aggregation->operators, phase->grpOperators[i]);
		aggregation->collations = lappend_oid(aggregation->collations, phase->grpCollations[i]);
	}
}

/* Adds the columns that are used outside the Aggrefs. */
static bool
add_other_columns(Node *node, void *context)
{
	Aggregation *aggregation = context;
	const Var *var = (const Var *) node;

	if (node == NULL || IsA(node, Aggref))
		return false;
	if (IsA(node, Var) && output_position(aggregation, var->varattno) == 0)
		add_column(aggregation, list_nth(aggregation->child->targetlist, var->varattno - 1));
	return expression_tree_walker(node, add_other_columns, context);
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

/* Lists what CaseAgg emits, over the Aggregate's child.  Keys come in the child's order. */
static void
list_outputs(const Agg *agg, Aggregation *aggregation)
{
	List *phases = phases_of(agg);
	int last_aggno = -1;
	ListCell *lc;
	ListCell *phase;

	foreach(lc, aggregation->child->targetlist)
		foreach(phase, phases)
			add_key(aggregation, lfirst(phase), lfirst(lc));
	add_other_columns((Node *) list_make2(agg->plan.targetlist, agg->plan.qual), aggregation);

	list_sort(aggregation->aggrefs, compare_aggrefs);
	foreach(lc, aggregation->aggrefs)
	{
		Aggref *output;

		if (lfirst_node(Aggref, lc)->aggno == last_aggno)
			continue;
		output = makeNode(Aggref);
		*output = *lfirst_node(Aggref, lc);
		if (aggregation->remnant == REMNANT_FINALIZES)
			mark_partial_aggref(output, AGGSPLIT_INITIAL_SERIAL);
		append_entry((Expr *) output, INDEX_VAR, &aggregation->outputs);
		last_aggno = output->aggno;
	}
}

/* Adds the expressions that compute a column of the plan. */
static List *
add_origins(List *origins, Plan *plan, AttrNumber column)
{
	Expr *expr = list_nth_node(TargetEntry, plan->targetlist, column - 1)->expr;
	ListCell *lc;

	if (IsA(plan, Gather) && IsA(expr, Var))
		return add_origins(origins, outerPlan(plan), ((Var *) expr)->varattno);
	if (!has_separate_inputs(plan))
		return lappend(origins, expr);
	foreach(lc, inputs_of(plan))
		origins = add_origins(origins, lfirst(lc), column);
	return origins;
}

static OrderEffect
order_effect(const Aggregation *aggregation)
{
	ListCell *lc;

	foreach(lc, aggregation->columns)
	{
		List *origins = add_origins(NIL, aggregation->child, (AttrNumber) lfirst_int(lc));
		int i = foreach_current_index(lc);
		Oid collation =
			exprCollation((Node *) list_nth_node(TargetEntry, aggregation->outputs, i)->expr);

		/* The branches of a UNION ALL need not have the collation of its column. */
		if (!equal_values_are_same(origins) || collation_is_nondeterministic(collation) ||
			(i < list_length(aggregation->operators) &&
			 list_nth_oid(aggregation->operators, i) !=
				 lookup_type_cache(exprType(linitial(origins)), TYPECACHE_EQ_OPR)->eq_opr))
			return ORDER_DECIDES_VALUES;
	}
	return aggregates_order_effect(aggregation->aggrefs);
}

/* The phase that needs its input sorted, or NULL.  Those after it sort for themselves. */
static const Agg *
sorted_phase(const Agg *agg)
{
	List *phases = phases_of(agg);
	ListCell *lc;

	foreach(lc, phases)
	{
		const Agg *phase = lfirst(lc);

		if (phase->aggstrategy == AGG_SORTED && phase->numCols > 0 &&
			(phase == agg || outerPlan(phase) == NULL))
			return phase;
	}
	return NULL;
}

/*
 * After the keys, the Sort may order by the arguments of aggregates, which are
 * left out.  But it can also name a column that a join makes equal to a key.
 */
static bool
can_sort_groups(const Agg *phase, const Aggregation *aggregation)
{
	const Sort *sort = aggregation->sort;
	Bitmapset *kept = NULL;
	bool ended = false;

	for (int i = 0; i < sort->numCols; i++)
	{
		if (output_position(aggregation, sort->sortColIdx[i]) == 0)
			ended = true;
		else if (ended)
			return false;
		else
			kept = bms_add_member(kept, sort->sortColIdx[i]);
	}
	for (int i = 0; ended && i < phase->numCols; i++)
		if (!bms_is_member(phase->grpColIdx[i], kept))
			return false;
	return true;
}

static bool
keys_can_be_hashed(const Aggregation *aggregation)
{
	ListCell *lc;

	foreach(lc, aggregation->operators)
	{
		TargetEntry *key = list_nth(aggregation->outputs, foreach_current_index(lc));

		if (!op_hashjoinable(lfirst_oid(lc), exprType((Node *) key->expr)))
			return false;
	}
	return true;
}

static Reason
order_obstacle(const Agg *agg, const Aggregation *aggregation)
{
	bool sorts = aggregation->sort != NULL;
	ListCell *lc;

	if (!sorts && aggregation->remnant != REMNANT_FINALIZES)
		return REASON_NONE;
	if (sorts && agg->aggstrategy != AGG_PLAIN && !can_sort_groups(sorted_phase(agg), aggregation))
		return REASON_SORTED;
	if (order_effect(aggregation) > (sorts ? ORDER_IS_FREE : ORDER_DECIDES_ERRORS))
		return sorts ? REASON_SORTED_ORDER_MATTERS : REASON_SUBTOTALS_DIFFER;

	if (aggregation->remnant == REMNANT_FINALIZES)
		foreach(lc, aggregation->aggrefs)
			if (lfirst_node(Aggref, lc)->aggdistinct != NIL)
				return REASON_SUBTOTALS_DIFFER;
	return keys_can_be_hashed(aggregation) ? REASON_NONE : REASON_SORTED;
}

/* Each partition's groups would come in another order, which a Sort above keeps among ties. */
static bool
reorders_subtotals(const Place *place, const Agg *agg, const Aggregation *aggregation)
{
	return agg->aggsplit != AGGSPLIT_SIMPLE && agg->aggstrategy == AGG_HASHED &&
		   !place->in_parallel &&
		   (place->order_is_aggregated || order_effect(aggregation) == ORDER_DECIDES_VALUES);
}

/*
 * CaseAgg finishes all groups for the Aggregate that puts them in order, where
 * that one would have finished only those that are fetched, and not even begun
 * those that it set aside.  Only a Sort, a Hash or an Aggregate just above is
 * taken to fetch them all.  Of the built-in final functions, those of intervals
 * raise for infinities of both signs.  A numeric total would need 131,072 digits.
 */
static bool
could_raise_unfetched(const Place *place, const Aggregation *aggregation)
{
	ListCell *lc;

	if (aggregation->remnant != REMNANT_ORDERS || place->is_read_to_end)
		return false;
	foreach(lc, aggregation->aggrefs)
	{
		const Aggref *aggref = lfirst(lc);

		if (aggref->aggfnoid >= FirstGenbkiObjectId ||
			(aggref->aggtype == INTERVALOID && OidIsValid(aggregate_functions(aggref).final)))
			return true;
	}
	return false;
}

/*
 * When its table is full, a HashAggregate sets the rows of further groups aside,
 * and returns those groups last.  Above CaseAgg it holds no states and fills at
 * another point, which no estimate can rule out.
 */
static bool
spilling_could_show(const Place *place, const Agg *agg, const Aggregation *aggregation)
{
	return place->order_is_aggregated && aggregation->remnant != REMNANT_NONE &&
		   (agg->aggstrategy == AGG_HASHED || agg->aggstrategy == AGG_MIXED);
}

/* get_json_agg_constructor() in ruleutils.c raises an error if the Aggref has become a Var. */
static bool
has_json_aggregate(Node *node, void *context)
{
	return node != NULL && !IsA(node, Aggref) &&
		   (is_json_aggregate(node) || expression_tree_walker(node, has_json_aggregate, context));
}

static Reason
shape_obstacle(const Place *place, const Agg *agg, const Aggregation *aggregation)
{
	if (reorders_subtotals(place, agg, aggregation))
		return REASON_PARTITION_SUBTOTALS;
	if (list_length(aggregation->outputs) > MaxTupleAttributeNumber)
		return REASON_TOO_MANY_COLUMNS;
	if (has_json_aggregate((Node *) list_make2(agg->plan.targetlist, agg->plan.qual), NULL))
		return REASON_JSON_AGGREGATE;
	if (agg->aggstrategy == AGG_HASHED && could_raise_unfetched(place, aggregation))
		return REASON_UNFETCHED_GROUP;
	if (spilling_could_show(place, agg, aggregation))
		return REASON_GROUP_ORDER_IS_AGGREGATED;

	/* The planner drops the keys that a filter fixes. */
	if (aggregation->operators == NIL && agg->aggstrategy != AGG_PLAIN)
		return REASON_CONSTANT_KEYS;
	if ((sorted_phase(agg) != NULL && aggregation->sort == NULL) ||
		(aggregation->operators != NIL && agg->aggstrategy != AGG_HASHED && !enable_hashagg))
		return REASON_SORTED;
	return order_obstacle(agg, aggregation);
}

/* Of all keys together, which need not be one of the grouping sets. */
static double
count_groups(const Agg *agg, const Aggregation *aggregation, double rows)
{
	List *phases = phases_of(agg);
	double product = 1;
	ListCell *lc;

	foreach(lc, phases)
	{
		const Agg *phase = lfirst(lc);

		if (phase->numCols >= list_length(aggregation->operators))
			return fmin((double) phase->numGroups, rows);
		product *= fmax((double) phase->numGroups, 1);
	}
	return fmin(product, rows);
}

static double
grouping_gain(const Agg *agg, const Aggregation *aggregation, Flow flow)
{
	int nkeys = list_length(aggregation->operators);
	int naggregates = list_length(aggregation->outputs) - aggregation->ncolumns;
	double gain = aggregation->sort != NULL ? sorting_gain(flow.rows, aggregation->groups)
											: hashing_gain(flow, nkeys);
	ListCell *lc;

	for_each_from(lc, aggregation->outputs, aggregation->ncolumns)
		gain += aggregate_gain((Aggref *) lfirst_node(TargetEntry, lc)->expr, flow);

	if (aggregation->remnant == REMNANT_ORDERS)
		gain += regrouping_gain(aggregation->groups, list_length(aggregation->outputs), 0);
	else if (aggregation->remnant == REMNANT_FINALIZES)
		gain += list_length(agg->chain) * hashing_gain(flow, 1) +
				regrouping_gain(aggregation->groups, nkeys, naggregates);
	return gain;
}

static AggRemnant
remnant_of(const Place *place, const Agg *agg)
{
	if (agg->groupingSets != NIL)
		return REMNANT_FINALIZES;
	if (agg->aggstrategy != AGG_HASHED)
		return agg->aggstrategy == AGG_SORTED ? REMNANT_ORDERS : REMNANT_NONE;
	if (place->in_parallel || agg->aggsplit != AGGSPLIT_SIMPLE)
		return REMNANT_NONE;
	return place->order_shows ? REMNANT_ORDERS : REMNANT_NONE;
}

Verdict
judge_aggregation(const Place *place, const Agg *agg, Aggregation *aggregation)
{
	Plan *child = outerPlan(agg);
	Place below = *place;
	ScanFlows flows;
	Verdict verdict;

	*aggregation = (Aggregation){.child = child};
	aggregation->aggrefs = collect_aggrefs(collect_aggrefs(NIL, (Node *) agg->plan.targetlist),
										   (Node *) agg->plan.qual);
	if (IsA(child, Sort) && (agg->aggstrategy == AGG_PLAIN || sorted_phase(agg) != NULL))
	{
		aggregation->sort = (Sort *) child;
		aggregation->child = outerPlan(child);
	}
	if (place->obstacle != REASON_NONE)
		return VERDICT(place->obstacle);

	below.fraction_read = 1;
	flows = input_flows(&below, aggregation->child);
	if (flows.read.rows < caseopt_case_min_rows)
		return VERDICT(REASON_FEW_ROWS);
	if (!gain_is_enough(inputs_gain(flows.read, list_length(inputs_of(aggregation->child)))))
		return VERDICT(REASON_NODE_WOULD_NOT_PAY);
	if ((verdict = judge_aggregates(aggregation->aggrefs)).reason != REASON_NONE)
		return verdict;

	aggregation->remnant = remnant_of(place, agg);
	list_outputs(agg, aggregation);
	if ((verdict.reason = shape_obstacle(place, agg, aggregation)) != REASON_NONE)
		return verdict;

	aggregation->groups = fmax(count_groups(agg, aggregation, flows.kept.rows), 1);
	return VERDICT(judge_reading(&below, aggregation, grouping_gain(agg, aggregation, flows.kept),
								 &aggregation->reading));
}
