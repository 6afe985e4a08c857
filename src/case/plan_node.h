/*
 * plan_node.h
 *		What the planner's half of the CASE nodes hands to the executor's.
 *
 * Both nodes are a CustomScan without a relation, above a child in lefttree.
 * custom_scan_tlist holds what the node computes, over OUTER_VAR, and the
 * target list is an ordinary one over INDEX_VAR.  For CaseAgg,
 * custom_scan_tlist is the group keys, then any other columns that a group
 * takes from its first row, then the partial Aggrefs.
 */
#ifndef CASEOPT_CASE_PLAN_NODE_H
#define CASEOPT_CASE_PLAN_NODE_H

#include "nodes/extensible.h"

typedef enum InputMode
{
	INPUT_PAGES,	  /* the child is a Seq Scan, whose pages and filter the node takes over */
	INPUT_ROWS,		  /* the child's rows are collected into batches */
	INPUT_SINGLE_ROWS /* likewise, but reading ahead could raise an error out of turn */
} InputMode;

typedef struct NodeOptions
{
	InputMode input;
	bool use_lookup;
	List *key_operators; /* the OID of each group key's equality operator */
	List *key_collations;
} NodeOptions;

extern const CustomScanMethods case_scan_methods;
extern const CustomScanMethods case_agg_methods;

/* A plan is copied and sent to workers, so custom_private holds nodes. */
static inline List *
node_options_pack(const NodeOptions *options)
{
	return list_make3(list_make2_int(options->input, options->use_lookup), options->key_operators,
					  options->key_collations);
}

static inline NodeOptions
node_options_unpack(const CustomScan *plan)
{
	List *numbers = linitial(plan->custom_private);

	return (NodeOptions){linitial_int(numbers), lsecond_int(numbers), lsecond(plan->custom_private),
						 lthird(plan->custom_private)};
}

#endif /* CASEOPT_CASE_PLAN_NODE_H */
