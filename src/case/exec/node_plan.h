/*
 * node_plan.h
 *		What the planner's half of the CASE nodes hands to the executor's.
 *
 * Both nodes are a CustomScan without a relation, above a child in lefttree.
 * custom_scan_tlist holds what the node computes, over OUTER_VAR, and the
 * target list is an ordinary one over INDEX_VAR.  For CaseAgg,
 * custom_scan_tlist is the group keys, then any other columns that a group
 * takes from its first row, then the Aggrefs.  It can have a filter too.
 *
 * CaseProbe is a third such node, the outer child of a Hash Join.  Its
 * custom_scan_tlist is the plain columns that it returns, then the join's keys.
 *
 * The node's inputs are its child or, if that is an Append or a RangeChoice,
 * each of its children.  An input that is a Seq Scan can be "paged": the node
 * reads its pages and runs its filter.  All paged inputs have the same filter
 * over their target lists, which hold the filter's columns after the others.
 */
#ifndef CASEOPT_NODE_PLAN_H
#define CASEOPT_NODE_PLAN_H

#include "nodes/extensible.h"

#include "case/exec/target_list.h"
#include "common/choice_node.h"

typedef struct NodeOptions
{
	bool use_lookup;
	bool immutable_only; /* see Program */
	bool single_rows;	 /* reading ahead in an input that is not paged could be noticed */
	bool peeks;			 /* a CaseProbe's child could raise on a row that the join never wants */
	List *paged;		 /* the plan_node_id of each paged input */
	List *key_operators; /* the OID of each group key's equality operator */
	List *key_collations;
	bool hashed_again;		 /* its groups are, by the Aggregate that stays above it */
	bool repeats_groups;	 /* on a rescan, unless its child's parameters have changed... */
	List *aggregated_params; /* ...or one of these */
} NodeOptions;

extern const CustomScanMethods case_probe_methods;
extern const CustomScanMethods case_scan_methods;
extern const CustomScanMethods case_agg_methods;

static inline bool
is_case_agg(const Plan *plan)
{
	return IsA(plan, CustomScan) && ((const CustomScan *) plan)->methods == &case_agg_methods;
}

static inline bool
is_case_probe(const Plan *plan)
{
	return IsA(plan, CustomScan) && ((const CustomScan *) plan)->methods == &case_probe_methods;
}

static inline bool
is_case_node(const Plan *plan)
{
	return is_case_agg(plan) || is_case_probe(plan) ||
		   (IsA(plan, CustomScan) && ((const CustomScan *) plan)->methods == &case_scan_methods);
}

/* A node that has this for an input reads it by the batch. */
static inline bool
is_batch_join(const Plan *plan)
{
	return IsA(plan, HashJoin) && is_case_probe(outerPlan(plan));
}

/* Are the inputs of a node with this child the child's children? */
static inline bool
has_separate_inputs(const Plan *child)
{
	if (is_range_choice(child))
		return is_pass_through(child->targetlist, ((const CustomScan *) child)->custom_scan_tlist);
	return IsA(child, Append) && ((const Append *) child)->appendplans != NIL &&
		   ((const Append *) child)->nasyncplans == 0;
}

static inline List *
inputs_of(Plan *child)
{
	if (!has_separate_inputs(child))
		return list_make1(child);
	return IsA(child, Append) ? ((Append *) child)->appendplans
							  : ((CustomScan *) child)->custom_plans;
}

/* A plan is copied and sent to workers, so custom_private holds nodes. */
static inline List *
node_options_pack(const NodeOptions *options)
{
	List *flags = list_make5_int(options->use_lookup, options->immutable_only, options->single_rows,
								 options->repeats_groups, options->peeks);

	return list_make5(lappend_int(flags, options->hashed_again), options->paged,
					  options->key_operators, options->key_collations, options->aggregated_params);
}

static inline NodeOptions
node_options_unpack(const CustomScan *plan)
{
	List *packed = plan->custom_private;
	List *flags = linitial(packed);

	return (NodeOptions){.use_lookup = linitial_int(flags),
						 .immutable_only = lsecond_int(flags),
						 .single_rows = lthird_int(flags),
						 .repeats_groups = lfourth_int(flags),
						 .peeks = list_nth_int(flags, 4),
						 .hashed_again = llast_int(flags),
						 .paged = lsecond(packed),
						 .key_operators = lthird(packed),
						 .key_collations = lfourth(packed),
						 .aggregated_params = llast(packed)};
}

/* Adds the plan_node_id of each paged input to a set. */
static inline Bitmapset *
add_paged_inputs(Bitmapset *ids, const CustomScan *plan)
{
	List *paged = node_options_unpack(plan).paged;
	ListCell *lc;

	foreach(lc, paged)
		ids = bms_add_member(ids, lfirst_int(lc));
	return ids;
}

#endif /* CASEOPT_NODE_PLAN_H */
