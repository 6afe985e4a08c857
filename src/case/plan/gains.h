/*
 * gains.h
 *		What a CASE node would save, less what it would cost.
 *
 * Gains are in nanoseconds, and add up.  A node is used if their sum is positive.
 */
#ifndef CASEOPT_GAINS_H
#define CASEOPT_GAINS_H

#include "case/plan/place.h"

/* The rows that some expressions are computed for, and the batches that have any of them. */
typedef struct Flow
{
	double rows;
	double batches;
} Flow;

/* What the planner knows of a Seq Scan: the flows before and after its filter. */
typedef struct ScanFlows
{
	Flow read;
	Flow kept;
} ScanFlows;

extern ScanFlows scan_flows(const Place *place, const Plan *scan);

/* For a plan whose rows are collected one by one. */
extern Flow row_flow(const Plan *plan);

static inline void
flow_add(Flow *sum, Flow flow)
{
	sum->rows += flow.rows;
	sum->batches += flow.batches;
}

/* What is lost by planning and starting a node with these expressions. */
extern double setup_gain(Node *expressions);

/* A first guess for a CaseAgg, made before any time is spent on each of its inputs. */
extern double inputs_gain(Flow flow, int ninputs);

/* From getting a batch's rows in these two ways. */
extern double pages_gain(Flow flow);
extern double rows_gain(Flow flow, int ncolumns);

/* From having kernels compute an expression, of whose rows they defer a share. */
extern double expression_gain(Node *expr, Flow flow, double deferred_share);

/* What is lost by giving a share of the rows to the interpreter at all. */
extern double interpreter_gain(Flow flow, double share, int ncolumns);

/* Both of those for a scan's filter.  Without a program, it supposes that nothing is deferred. */
extern double filter_gain(Program *program, List *filter, ScanFlows flows, int ncolumns);

/* What CaseScan loses by handing rows on one by one. */
extern double emitting_gain(Flow flow, int noutputs);

/* From grouping by the batch, and from one aggregate apart from its arguments. */
extern double hashing_gain(Flow flow, int nkeys);
extern double aggregate_gain(const Aggref *aggref, Flow flow);

/* From probing a join's table by the batch, once its entries are indexed. */
extern double probing_gain(Flow flow, double entries);

/* From sorting groups and not rows. */
extern double sorting_gain(double rows, double groups);

/* What is lost by an Aggregate that passes the groups on, or that finishes their states. */
extern double regrouping_gain(double groups, int ncolumns, int nstates);

/* What is lost by aggregating a share of the rows one by one. */
extern double in_turn_gain(Flow flow, double share, int naggregates);

static inline bool
gain_is_enough(double gain)
{
	return gain > 0 || nodes_are_forced();
}

#endif /* CASEOPT_GAINS_H */
