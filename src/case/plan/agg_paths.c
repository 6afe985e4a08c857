/*
 * agg_paths.c
 *		Letting the planner weigh CaseAgg, and true counts of groups.
 *
 * For GROUP BY date_trunc('day', ts) the planner expects a group for each row.
 * So it sorts, or walks an index, and leaves its workers nothing to aggregate.
 * Here it gets further paths, serial and parallel, that cost what hashing the
 * true groups does, by the batch where CaseAgg can.
 *
 * They are ordinary Aggregate paths, which place_agg.c then turns into CaseAgg
 * like any other.  So whatever it finds in the finished plan, that plan runs.
 *
 * Another plan aggregates the rows in another order, so there are new paths
 * only if no value depends on that.  They return the groups sorted if the
 * planner's cheapest does.
 */
#include "postgres.h"

#include "optimizer/clauses.h"
#include "optimizer/cost.h"
#include "optimizer/pathnode.h"
#include "optimizer/paths.h"
#include "optimizer/prep.h"
#include "optimizer/tlist.h"
#include "utils/selfuncs.h"

#include "case/agg/aggregates.h"
#include "case/plan/agg_paths.h"
#include "case/plan/group_rows.h"
#include "case/plan/judge_agg.h"
#include "case/plan/order_readers.h"
#include "case/plan/row_order.h"
#include "common/compat.h"
#include "common/group_count.h"

/* What is left of the planner's cost for the work that goes by the batch. */
#define BATCH_COST_SHARE 0.3

/* Keeping a value for DISTINCT costs as much as scanning this many rows. */
#define DISTINCT_VALUE_TUPLES 4

/* The planner's count is taken for wrong if it is this many times too large. */
#define WRONG_COUNT_FACTOR 2

/* A GROUP BY, a DISTINCT, or aggregates without either. */
typedef struct Grouping
{
	PlannerInfo *root;
	RelOptInfo *input;
	RelOptInfo *output;
	GroupPathExtraData *extra; /* NULL for a DISTINCT */

	List *clauses;
	List *keys;
	List *pathkeys; /* by which the planner would sort the rows */
	PathTarget *target;
	List *having;
	List *aggrefs;
	AggClauseCosts costs;

	double groups;
	bool was_wrong; /* the planner's count of them */
	bool batched;	/* is CaseAgg likely to compute it? */
} Grouping;

/* What kinds of path the planner has kept. */
typedef struct Rivals
{
	bool sorted;
	bool unsorted;
	bool serial;
	bool presorted; /* on an input that has its own order */
	bool foreign;	/* of another extension */
} Rivals;

static Rivals
survey_rivals(const RelOptInfo *rel)
{
	Rivals rivals = {0};
	ListCell *lc;

	foreach(lc, rel->pathlist)
	{
		Path *path = lfirst(lc);
		bool sorted = path->pathkeys != NIL;
		bool parallel = false;

		for (; path_input(path) != NULL; path = path_input(path))
			parallel |= IsA(path, GatherPath) || IsA(path, GatherMergePath);
		rivals.sorted |= sorted;
		rivals.unsorted |= !sorted;
		rivals.serial |= !parallel;
		rivals.presorted |= path->pathkeys != NIL;
		rivals.foreign |= IsA(path, ForeignPath) || (IsA(path, CustomPath) && path->parent == rel);
	}
	return rivals;
}

/* Without the rewrites, the levels above are to plan for the rows that they would anyway. */
static void
offer_path(const Grouping *grouping, Path *path)
{
	if (!caseopt_enable_preimage)
		path->rows = ((Path *) linitial(grouping->output->pathlist))->rows;
	add_path(grouping->output, path);
}

/* What is not spent on reading pages, in the Seq Scans whose pages CaseAgg would read. */
static Cost
cost_of_scanned_rows(Path *path)
{
	Cost cost = 0;
	ListCell *lc;

	if (IsA(path, ProjectionPath))
	{
		Path *scan = path_input(path);

		cost = cost_of_scanned_rows(scan);
		return cost > 0 ? cost + path->total_cost - scan->total_cost : 0;
	}
	if (IsA(path, AppendPath))
	{
		Cost all = 0;

		/* A Parallel Append costs less than its children do. */
		foreach(lc, ((AppendPath *) path)->subpaths)
		{
			cost += cost_of_scanned_rows(lfirst(lc));
			all += ((Path *) lfirst(lc))->total_cost;
		}
		return all > 0 ? path->total_cost * cost / all : 0;
	}
	if (path->pathtype != T_SeqScan)
		return 0;
	return Max(path->total_cost - path->startup_cost - seq_page_cost * path->parent->pages, 0);
}

/* The planner charges nothing for DISTINCT.  In CaseAgg, each value of a group is like a group. */
static Cost
cost_of_distinct_values(const Grouping *grouping, double rows)
{
	Cost cost = 0;
	ListCell *lc;

	foreach(lc, grouping->aggrefs)
	{
		Aggref *aggref = lfirst(lc);
		List *keys;

		if (aggref->aggdistinct == NIL)
			continue;
		keys = lappend(list_copy(grouping->keys), aggregate_argument(aggref));
		cost += estimate_group_count(grouping->root, keys, rows) * DISTINCT_VALUE_TUPLES *
				cpu_tuple_cost;
	}
	return cost;
}

/* The one that reads the rows: all of the aggregation, or the workers' part. */
static Path *
make_hashing_path(Grouping *grouping, RelOptInfo *rel, Path *input, PathTarget *target,
				  AggSplit split, List *having, AggClauseCosts *costs)
{
	double groups = clamp_row_est(Min(grouping->groups, input->rows));
	Path *path = (Path *) create_agg_path(grouping->root, rel, input, target,
										  grouping->clauses != NIL ? AGG_HASHED : AGG_PLAIN, split,
										  grouping->clauses, having, costs, groups);
	Cost for_groups = groups * (cpu_tuple_cost + target->cost.per_tuple);
	Cost for_rows = path->total_cost - input->total_cost - for_groups + cost_of_scanned_rows(input);

	if (grouping->batched && for_rows > 0)
	{
		path->total_cost -= (1 - BATCH_COST_SHARE) * for_rows;
		path->startup_cost = Min(path->startup_cost, path->total_cost - for_groups);
	}
	return path;
}

static Path *
make_sorted_path(Grouping *grouping, Path *input, AggSplit split, AggClauseCosts *costs)
{
	Path *sort =
		(Path *) create_sort_path(grouping->root, grouping->output, input, grouping->pathkeys, -1);

	return (Path *) create_agg_path(grouping->root, grouping->output, sort, grouping->target,
									grouping->clauses != NIL ? AGG_SORTED : AGG_PLAIN, split,
									grouping->clauses, grouping->having, costs, grouping->groups);
}

/* The sorted one stands for sorting the groups of a CaseAgg. */
static void
add_serial_paths(Grouping *grouping, bool hashed, bool sorted)
{
	Path *input = grouping->input->cheapest_total_path;
	Path *hashing = make_hashing_path(grouping, grouping->output, input, grouping->target,
									  AGGSPLIT_SIMPLE, grouping->having, &grouping->costs);

	if (sorted && grouping->batched)
	{
		Path *path = make_sorted_path(grouping, input, AGGSPLIT_SIMPLE, &grouping->costs);
		Path *sort = (Path *) create_sort_path(grouping->root, grouping->output, hashing,
											   grouping->pathkeys, -1);
		Cost distinct = cost_of_distinct_values(grouping, input->rows);

		path->startup_cost = sort->startup_cost + distinct;
		path->total_cost = sort->total_cost + distinct + grouping->groups * cpu_tuple_cost;
		offer_path(grouping, path);
	}
	if (hashed)
		offer_path(grouping, hashing);
}

static void
add_parallel_paths(Grouping *grouping, bool hashed, bool sorted)
{
	PlannerInfo *root = grouping->root;
	GroupPathExtraData *extra = grouping->extra;
	AggSplit split = extra != NULL ? AGGSPLIT_FINAL_DESERIAL : AGGSPLIT_SIMPLE;
	AggClauseCosts *costs = extra != NULL ? &extra->agg_final_costs : &grouping->costs;
	RelOptInfo *rel = grouping->output;
	Path *input;
	Path *partial;
	Path *gather;
	double rows;

	if (!rel->consider_parallel || grouping->input->partial_pathlist == NIL ||
		(extra != NULL && !extra->partial_costs_set))
		return;

	input = linitial(grouping->input->partial_pathlist);
	if (extra != NULL)
	{
		rel = fetch_upper_rel(root, UPPERREL_PARTIAL_GROUP_AGG, NULL);
		partial = make_hashing_path(grouping, rel, input, rel->reltarget, AGGSPLIT_INITIAL_SERIAL,
									NIL, &extra->agg_partial_costs);
	}
	else
		partial = make_hashing_path(grouping, rel, input, input->pathtarget, split, NIL, costs);

	rows = partial->rows * partial->parallel_workers;
	gather = (Path *) create_gather_path(root, rel, partial, partial->pathtarget, NULL, &rows);
	if (sorted)
		offer_path(grouping, make_sorted_path(grouping, gather, split, costs));
	if (hashed)
		offer_path(grouping,
				   (Path *) create_agg_path(root, grouping->output, gather, grouping->target,
											AGG_HASHED, split, grouping->clauses, grouping->having,
											costs, grouping->groups));
}

/* The keys, and the columns that a group takes from its first row. */
static OrderEffect
order_effect(const Grouping *grouping)
{
	List *shown = list_difference(grouping->target->exprs, grouping->keys);
	ListCell *lc;

	shown = pull_var_clause((Node *) list_make2(shown, grouping->having),
							PVC_INCLUDE_AGGREGATES | PVC_INCLUDE_WINDOWFUNCS |
								PVC_INCLUDE_PLACEHOLDERS);
	shown = list_concat(shown, grouping->keys);
	foreach(lc, shown)
		if (!list_member_ptr(grouping->aggrefs, lfirst(lc)) &&
			!equal_values_are_same(list_make1(lfirst(lc))))
			return ORDER_DECIDES_VALUES;
	return aggregates_order_effect(grouping->aggrefs);
}

static bool
has_distinct_aggregate(const Grouping *grouping)
{
	ListCell *lc;

	foreach(lc, grouping->aggrefs)
		if (lfirst_node(Aggref, lc)->aggdistinct != NIL)
			return true;
	return false;
}

static bool
is_batched(const Grouping *grouping)
{
	for (const PlannerInfo *root = grouping->root; root != NULL; root = root->parent_root)
		if (writes_or_locks(root->parse->commandType, root->parse->hasModifyingCTE, root->rowMarks))
			return false;
	return caseopt_enable_case_node && NODES_ARE_SUPPORTED &&
		   grouping->input->cheapest_total_path->rows >= caseopt_case_min_rows &&
		   judge_aggregates(grouping->aggrefs).reason == REASON_NONE;
}

/* Sorted groups that are never fetched are never computed, and raise nothing. */
static bool
could_raise_in_vain(const Grouping *grouping, OrderEffect effect)
{
	double wanted = grouping->root->tuple_fraction;

	if (wanted <= 0 || wanted >= grouping->groups)
		return false;
	return effect != ORDER_IS_FREE ||
		   groups_may_fail((Node *) list_make2(
			   list_difference(grouping->target->exprs, grouping->keys), grouping->having));
}

/* Returns false if the planner's choice among its own paths has to stay as it would be. */
static bool
add_paths(Grouping *grouping, StatementSurvey *survey)
{
	Rivals rivals = survey_rivals(grouping->output);
	OrderEffect effect = order_effect(grouping);
	bool in_vain = rivals.sorted && could_raise_in_vain(grouping, effect);
	bool hashed = rivals.unsorted && !in_vain;
	bool sorted = !hashed;

	if (may_be_volatile(survey, (Node *) list_make2(grouping->target->exprs, grouping->having)))
		return false;

	/* Without an ORDER BY, other groups would come first, and one of those might raise. */
	if (in_vain && rivals.unsorted && grouping->root->sort_pathkeys == NIL)
		return false;

	/*
	 * Workers deliver rows in no fixed order anyway.  And a true count may do
	 * what statistics on the keys would, short of changing a value.
	 */
	if (effect != ORDER_IS_FREE)
	{
		if (in_vain || !caseopt_enable_preimage || statement_steadiness(survey) != STEADY ||
			(rivals.serial && (effect == ORDER_DECIDES_VALUES || !grouping->was_wrong)))
			return false;
		hashed = true;
		sorted = false;
	}

	/* Only a Sort can serve an aggregate with DISTINCT, should there be no CaseAgg after all. */
	if (grouping->extra != NULL && !(grouping->extra->flags & GROUPING_CAN_USE_HASH))
	{
		sorted = effect == ORDER_IS_FREE && has_distinct_aggregate(grouping);
		hashed = false;
	}

	/* Hashed groups that are aggregated in order get no CaseAgg, so that must not decide. */
	grouping->batched = is_batched(grouping) &&
						!(hashed && rivals.serial &&
						  outer_query_aggregates_in_order(grouping->root, grouping->clauses));
	if (!enable_hashagg || rivals.foreign || (rivals.presorted && !caseopt_enable_preimage) ||
		!(grouping->batched || grouping->was_wrong) || !grouping_is_hashable(grouping->clauses) ||
		pathkeys_contained_in(grouping->pathkeys, grouping->input->cheapest_total_path->pathkeys))
		return true;

	if (grouping->extra != NULL)
		get_agg_clause_costs(grouping->root, AGGSPLIT_SIMPLE, &grouping->costs);
	add_serial_paths(grouping, hashed, sorted);
	if (grouping->clauses != NIL)
		add_parallel_paths(grouping, hashed, sorted);
	return true;
}

static bool
has_computed_key(List *keys)
{
	ListCell *lc;

	foreach(lc, keys)
		if (!IsA(lfirst(lc), Var))
			return true;
	return false;
}

static void
consider_grouping(Grouping *grouping, StatementSurvey *survey)
{
	PlannerInfo *root = grouping->root;
	double rows = grouping->input->cheapest_total_path->rows;
	double planned;

	grouping->keys = get_sortgrouplist_exprs(grouping->clauses, root->parse->targetList);
	if (rows < caseopt_case_min_rows && !has_computed_key(grouping->keys))
		return;

	survey->altered_paths = true;
	if (root->parse->groupingSets != NIL && grouping->extra != NULL)
	{
		if (caseopt_enable_preimage && has_computed_key(grouping->keys))
			set_grouping_set_counts(root, grouping->output, rows);
		return;
	}

	/* Like statistics, a count changes the size of a hash table, and so the order of its groups. */
	planned = estimate_num_groups(root, grouping->keys, rows, NULL, NULL);
	grouping->groups =
		caseopt_enable_preimage ? estimate_group_count(root, grouping->keys, rows) : planned;
	grouping->was_wrong = planned >= WRONG_COUNT_FACTOR * grouping->groups;
	if (grouping->was_wrong)
		set_group_count(grouping->output, grouping->groups);
	else
		grouping->groups = planned;

	if (add_paths(grouping, survey) && grouping->was_wrong)
		limit_rows_to_groups(grouping->output);
}

void
agg_paths_add(PlannerInfo *root, UpperRelationKind stage, RelOptInfo *input, RelOptInfo *output,
			  void *extra, StatementSurvey *survey)
{
	Query *parse = root->parse;
	Grouping grouping = {.root = root, .input = input, .output = output};

	/* Now that the choices of this query level are made, the ones above can know its size. */
	if (stage == UPPERREL_FINAL && (parse->groupClause != NIL || parse->distinctClause != NIL) &&
		caseopt_enable_preimage)
		limit_rows_to_groups(output);
	if (output->reloptkind != RELOPT_UPPER_REL)
		return;

	if (stage == UPPERREL_GROUP_AGG && (group_clauses_of(root) != NIL ||
										(parse->groupClause == NIL && root->group_pathkeys != NIL)))
	{
		grouping.extra = extra;
		grouping.clauses = group_clauses_of(root);
		grouping.pathkeys = root->group_pathkeys;
		grouping.target = output->reltarget;
		grouping.having = (List *) grouping.extra->havingQual;
		grouping.aggrefs = collect_aggrefs(collect_aggrefs(NIL, (Node *) grouping.target->exprs),
										   (Node *) grouping.having);
		consider_grouping(&grouping, survey);
	}
	else if (stage == UPPERREL_DISTINCT && !parse->hasDistinctOn && !parse->hasAggs &&
			 parse->groupClause == NIL && !parse->hasWindowFuncs && !parse->hasTargetSRFs &&
			 distinct_clauses_of(root) != NIL)
	{
		grouping.clauses = distinct_clauses_of(root);
		grouping.pathkeys = root->distinct_pathkeys;
		grouping.target = input->cheapest_total_path->pathtarget;
		consider_grouping(&grouping, survey);
	}
}
