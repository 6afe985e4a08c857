/*
 * choice_path.c
 *		Leaving it to run time whether a range is worth its index.
 *
 *		WHERE ts::date BETWEEN $1 AND $2
 *
 * may want a day or the whole table, and reading the whole table through an index
 * is slower than stock.  So each path that rests on such a range is paired with
 * stock's cheapest, under a RangeChoice node.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "catalog/pg_statistic.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "optimizer/restrictinfo.h"
#include "utils/datum.h"
#include "utils/lsyscache.h"
#include "utils/selfuncs.h"

#include "common/choice_node.h"
#include "common/expr_build.h"
#include "common/settings.h"
#include "range/place/choice_path.h"
#include "range/planning.h"

/* Takes the values that fall on the middle of a thirty-second of the table. */
static List *
add_to_sample(List *sample, const Const *model, Datum value, double share, double *covered)
{
	*covered += share;
	while (list_length(sample) + 0.5 < *covered * CHOICE_SAMPLE_SIZE)
	{
		Const *member = copyObject(unconstify(Const *, model));

		member->constisnull = false;
		member->constvalue = datumCopy(value, member->constbyval, member->constlen);
		sample = lappend(sample, member);
	}
	return sample;
}

static List *
sample_statistics(HeapTuple statistics, Const *null)
{
	double rest = 1 - ((Form_pg_statistic) GETSTRUCT(statistics))->stanullfrac;
	double covered = 0;
	List *sample = NIL;
	AttStatsSlot slot;

	if (get_attstatsslot(&slot, statistics, STATISTIC_KIND_MCV, InvalidOid,
						 ATTSTATSSLOT_VALUES | ATTSTATSSLOT_NUMBERS))
	{
		for (int i = 0; i < slot.nvalues; i++)
			sample = add_to_sample(sample, null, slot.values[i], slot.numbers[i], &covered);
		free_attstatsslot(&slot);
	}

	rest -= covered;
	if (get_attstatsslot(&slot, statistics, STATISTIC_KIND_HISTOGRAM, InvalidOid,
						 ATTSTATSSLOT_VALUES))
	{
		for (int i = 0; i < slot.nvalues; i++)
			sample = add_to_sample(sample, null, slot.values[i], rest / slot.nvalues, &covered);
		free_attstatsslot(&slot);
	}

	while (list_length(sample) < CHOICE_SAMPLE_SIZE)
		sample = lappend(sample, null);
	return sample;
}

/* NIL without statistics, or if they hold values that the user may not see. */
static List *
sample_column(PlannerInfo *root, Node *column)
{
	VariableStatData data;
	List *sample = NIL;

	examine_variable(root, column, 0, &data);
	if (HeapTupleIsValid(data.statsTuple) && data.acl_ok)
		sample = sample_statistics(data.statsTuple,
								   makeNullConst(exprType(column), -1, exprCollation(column)));
	ReleaseVariableStats(data);
	return sample;
}

static List *
tests_of_sample(List *hints, Node *column)
{
	CaseTestExpr *value = makeNode(CaseTestExpr);

	value->typeId = exprType(column);
	value->typeMod = -1;
	value->collation = exprCollation(column);
	return (List *) expression_substitute((Node *) extract_actual_clauses(hints, false), column,
										  (Node *) value);
}

/* The children apply the clauses. */
static Plan *
create_plan(PlannerInfo *root, RelOptInfo *rel, CustomPath *path, List *target_list, List *clauses,
			List *children)
{
	CustomScan *plan = makeNode(CustomScan);

	plan->scan.plan.targetlist = target_list;
	plan->custom_scan_tlist = copyObject(((Plan *) linitial(children))->targetlist);
	plan->custom_plans = children;
	plan->custom_exprs = linitial(path->custom_private);
	plan->custom_private = list_copy_tail(path->custom_private, 1);
	plan->methods = &choice_methods;
	return &plan->scan.plan;
}

static const CustomPathMethods path_methods = {.CustomName = "RangeChoice",
											   .PlanCustomPath = create_plan};

/* The index path that finds all of the path's rows by ranges alone, these hints among them. */
static const IndexPath *
resting_on(const Path *path, List *hints, List *ranges)
{
	const IndexPath *index =
		(const IndexPath *) (IsA(path, BitmapHeapPath) ? ((const BitmapHeapPath *) path)->bitmapqual
													   : path);
	bool uses_hints = false;
	ListCell *lc;

	/* An order is worth a whole index, and an index-only scan costs no more than the table. */
	if (path->param_info != NULL || path->pathkeys != NIL || path->pathtype == T_IndexOnlyScan ||
		!IsA(index, IndexPath))
		return NULL;
	foreach(lc, index->indexclauses)
	{
		RestrictInfo *clause = lfirst_node(IndexClause, lc)->rinfo;

		if (!list_member_ptr(ranges, clause))
			return NULL;
		uses_hints |= list_member_ptr(hints, clause);
	}
	return uses_hints ? index : NULL;
}

static void
wrap_paths(PlannerInfo *root, List *paths, Path *stock, List *hints, List *ranges)
{
	Node *column = get_leftop(linitial_node(RestrictInfo, hints)->clause);
	ListCell *lc;

	if (stock == NULL || (stock->pathtype == T_SeqScan && !enable_seqscan))
		return;

	foreach(lc, paths)
	{
		Path *path = lfirst(lc);
		const IndexPath *index = resting_on(path, hints, ranges);
		double break_even =
			index ? index->indexselectivity * stock->total_cost / path->total_cost : 1;
		List *sample = break_even < 1 ? sample_column(root, column) : NIL;
		CustomPath *choice;

		if (sample == NIL)
			continue;

		choice = makeNode(CustomPath);
		choice->path = *path;
		choice->path.type = T_CustomPath;
		choice->path.pathtype = T_CustomScan;
		choice->path.parallel_aware = false;
		choice->path.parallel_safe = path->parallel_safe && stock->parallel_safe;
		choice->path.parallel_workers = Max(path->parallel_workers, stock->parallel_workers);
		choice->custom_paths = list_make2(path, stock);
		choice->custom_private = list_make3(tests_of_sample(hints, column), sample,
											makeInteger((int) (break_even * CHOICE_SAMPLE_SIZE)));
		choice->methods = &path_methods;
		lfirst(lc) = choice;
	}
}

/*
 * An arm of a UNION ALL can emit a parameter.  The finished plan would then read
 * it from the scan's row in the tests too, and they run before there is a row.
 */
static bool
emits_part_of_bounds(const RelOptInfo *rel, List *hints)
{
	ListCell *lh;
	ListCell *le;

	foreach(lh, hints)
		foreach(le, rel->reltarget->exprs)
			if (!IsA(lfirst(le), Const) &&
				expression_contains(get_rightop(lfirst_node(RestrictInfo, lh)->clause), lfirst(le)))
				return true;
	return false;
}

void
choice_wrap_paths(PlannerInfo *root, RelOptInfo *rel, const StockPaths *stock, List *hints,
				  List *ranges)
{
	/* The node cannot go backward, name its current row or recheck one that was changed. */
	if (!caseopt_enable_range_choice || hints == NIL || root->parse->commandType != CMD_SELECT ||
		root->rowMarks != NIL ||
		(planning->cursor_options & (CURSOR_OPT_FAST_PLAN | CURSOR_OPT_SCROLL)))
		return;
	if (emits_part_of_bounds(rel, hints))
		return;

	wrap_paths(root, rel->pathlist, stock->cheapest, hints, ranges);
	wrap_paths(root, rel->partial_pathlist, stock->partial, hints, ranges);
}
