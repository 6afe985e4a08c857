/*
 * planner_hooks.c
 *		When ranges are added, and to which relations.
 *
 * The best moment is between sizing a query level's relations and building
 * their paths.  By then views are inlined, filters have been distributed and
 * translated for each partition and UNION ALL arm, equivalence classes have
 * handed out their constants, and expression keys have pruned.  The planner
 * has no hook there, but the first call of set_rel_pathlist_hook for a level
 * comes just after: only that one relation's paths need building again.
 */
#include "postgres.h"

#include "catalog/pg_class.h"
#include "miscadmin.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "optimizer/pathnode.h"
#include "optimizer/paths.h"
#include "parser/parsetree.h"

#include "common/decision.h"
#include "preimage/registration/inlined.h"
#include "range/cursor.h"
#include "range/place/barrier.h"
#include "range/place/filter_range.h"
#include "range/place/foreign_scan.h"
#include "range/place/join.h"
#include "range/place/local_scan.h"
#include "range/place/planner_hooks.h"
#include "range/place/prune.h"
#include "range/place/pruning_mark.h"
#include "range/place/rebuild_paths.h"
#include "range/place/view_link.h"

typedef struct Placement
{
	PlannerInfo *root;
	RelOptInfo *planned; /* the one relation that has paths already */
	List **children;	 /* the AppendRelInfos of each parent, by relid */
} Placement;

static void place_in_relation(const Placement *placement, RelOptInfo *rel, List *outer,
							  List **pruning);

static bool
is_partitioned(PlannerInfo *root, const RelOptInfo *rel)
{
	return rel->part_scheme != NULL && planner_rt_fetch(rel->relid, root)->inh;
}

/* Are the relation's paths, and the way to read it, the planner's usual ones? */
static bool
is_scanned_plainly(const RelOptInfo *rel, const RangeTblEntry *rte)
{
	ListCell *lc;

	foreach(lc, rel->pathlist)
		if (IsA(lfirst(lc), CustomPath))
			return false;
	foreach(lc, rel->baserestrictinfo)
		if (IsA(lfirst_node(RestrictInfo, lc)->clause, CurrentOfExpr))
			return false;
	return rte->tablesample == NULL;
}

static void
place_in_table(const Placement *placement, RelOptInfo *rel, List *outer)
{
	PlannerInfo *root = placement->root;
	bool changed = is_scanned_plainly(rel, planner_rt_fetch(rel->relid, root)) &&
				   local_scan_add_ranges(root, rel, outer);

	if (changed && rel == placement->planned && !IS_DUMMY_REL(rel))
		rebuild_table_paths(root, rel);
}

static void
place_in_children(const Placement *placement, RelOptInfo *rel, List *outer, List **pruning)
{
	PlannerInfo *root = placement->root;
	bool partitioned = is_partitioned(root, rel);
	double rows = 0;
	ListCell *lc;

	if (partitioned)
	{
		List *ranges = prune_late(root, rel, outer);

		/* The executor translates the top table's clauses for the levels below it. */
		if (pruning != NULL)
			*pruning = list_concat(*pruning, ranges);
	}

	foreach(lc, placement->children ? placement->children[rel->relid] : NIL)
	{
		AppendRelInfo *link = lfirst(lc);
		RelOptInfo *child = root->simple_rel_array[link->child_relid];

		if (child == NULL)
			continue;
		place_in_relation(placement, child, barrier_translate(root, outer, link),
						  partitioned ? NULL : pruning);
		rows += IS_DUMMY_REL(child) ? 0 : child->rows;
	}

	/* Before 18, an Append's size is the rows that pass its filters. */
	if (rel->tuples == rel->rows)
		rel->tuples = clamp_row_est(rows);
	rel->rows = clamp_row_est(rows);
}

static void
explain_unreachable(PlannerInfo *root, RelOptInfo *rel, Reason reason)
{
	ListCell *lc;

	if (!decisions_wanted())
		return;
	foreach(lc, filter_ranges_derive(root, rel, rel->baserestrictinfo, 0))
		decide_predicate(root, rel->relid, ((FilterRange *) lfirst(lc))->filter, VERDICT(reason));
}

/* Clauses for pruning at run time are added to *pruning. */
static void
place_in_relation(const Placement *placement, RelOptInfo *rel, List *outer, List **pruning)
{
	const RangeTblEntry *rte = planner_rt_fetch(rel->relid, placement->root);

	check_stack_depth();
	CHECK_FOR_INTERRUPTS();

	pruning_mark_withdraw(rel);
	if (IS_DUMMY_REL(rel))
		return;

	if (rte->inh)
		place_in_children(placement, rel, outer, pruning);
	else if (rte->rtekind != RTE_RELATION)
		explain_unreachable(placement->root, rel, REASON_NOT_A_TABLE);
	else if (rte->relkind != RELKIND_FOREIGN_TABLE)
		place_in_table(placement, rel, outer);
	else if (decisions_wanted() && !foreign_takes_ranges(rel))
		explain_unreachable(placement->root, rel, REASON_UNKNOWN_WRAPPER);
}

static void
place_in_query_level(PlannerInfo *root, RelOptInfo *planned)
{
	Placement placement = {root, planned, NULL};
	ListCell *lc;

	if (root->append_rel_list != NIL)
		placement.children = palloc0(root->simple_rel_array_size * sizeof(List *));
	foreach(lc, root->append_rel_list)
	{
		List **children = &placement.children[lfirst_node(AppendRelInfo, lc)->parent_relid];

		*children = lappend(*children, lfirst(lc));
	}

	for (int relid = 1; relid < root->simple_rel_array_size; relid++)
	{
		RelOptInfo *rel = root->simple_rel_array[relid];
		List *pruning = NIL;

		if (rel == NULL || rel->reloptkind != RELOPT_BASEREL)
			continue;

		/* An Append never evaluates its relation's clauses: it reads them only to prune. */
		place_in_relation(&placement, rel, barrier_outer_filters(root, relid), &pruning);
		rel->baserestrictinfo = list_concat(rel->baserestrictinfo, pruning);
	}
}

static void
begin_planning(Query *parse, const PlanRequest *request, StatementSurvey *survey)
{
	planning = palloc(sizeof(Planning));
	*planning =
		(Planning){.query_string = request->query_string,
				   .cursor_options = request->cursor_options,
				   .has_parameter_values = request->params != NULL,
				   .scans_every_table = cursor_may_be_updated(parse, request->cursor_options),
				   .survey = survey,
				   .inlined = inlined_note_calls(parse)};
	view_link_prepare(parse);
}

pg_attribute_hot PlannedStmt *
ranges_plan(Planner planner, Query *parse, const PlanRequest *request, StatementSurvey *survey)
{
	PlannedStmt *stmt;

	begin_planning(parse, request, survey);
	stmt = planner(parse, request);
	local_scan_assert_no_hint_is_left(stmt);
	return stmt;
}

void
ranges_relation_opened(PlannerInfo *root, RelOptInfo *rel)
{
	if (rel->reloptkind == RELOPT_OTHER_MEMBER_REL)
		prune_before_partition(
			find_base_rel(root, (int) root->append_rel_array[rel->relid]->parent_relid), rel);
	else if (is_partitioned(root, rel) && planner_rt_fetch(rel->relid, root)->tablesample == NULL)
		prune_early(root, rel);

	if (rel->fdwroutine != NULL && foreign_takes_ranges(rel))
		foreign_intercept(rel);
}

void
ranges_before_paths(PlannerInfo *root, RelOptInfo *rel)
{
	/* Subqueries are planned during sizing, so the calls for one level come together. */
	if (planning->root != root)
	{
		planning->root = root;
		place_in_query_level(root, rel);
	}
}

void
ranges_after_paths(PlannerInfo *root, RelOptInfo *rel)
{
	local_scan_withdraw_hints(root, rel);
}

void
ranges_level_planned(PlannerInfo *root)
{
	for (int relid = 1; relid < root->simple_rel_array_size; relid++)
	{
		RelOptInfo *rel = root->simple_rel_array[relid];

		if (rel != NULL && rel->reloptkind == RELOPT_BASEREL && is_partitioned(root, rel))
			join_add_pruning(root, rel);
	}
}
