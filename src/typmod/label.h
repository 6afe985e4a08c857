/*
 * label.h
 *		Typmods for the columns of a result, carried past the planner.
 */
#ifndef CASEOPT_TYPMOD_LABEL_H
#define CASEOPT_TYPMOD_LABEL_H

#include "access/tupdesc.h"
#include "nodes/parsenodes.h"
#include "nodes/plannodes.h"

/* A typmod that a column of a result is said to have.  Unlike a cast, it is never stored or run. */
typedef struct Label
{
	AttrNumber column;
	int32 typmod;
} Label;

/* The name that a column gets from a statement's list of names, or else its own. */
extern const char *column_name(const TargetEntry *column, List *names);

/* Whether the query's columns of this type may gain a typmod. */
typedef bool (*LabelFilter)(Query *query, Oid type);

/*
 * A Label for each conditional column.  With "options", also reports conflicts
 * and pads literals as the settings ask; only padding changes the query.  The
 * filter may be NULL.
 */
extern List *labels_infer(Query *query, List *names, bool options, LabelFilter wanted);

/* Between parser and planner, the labels travel in the query's select list.  Both edit it. */
extern void labels_attach(Query *query, List *labels);
extern List *labels_detach(Query *query);

/* Gives the Labels the typmods that the query declares, which folding may change in its plan. */
extern List *labels_as_declared(List *labels, const Query *query);

/* The Labels that give a plan's result the typmods that it has in stock. */
extern List *labels_as_planned(const PlannedStmt *stmt);

/* The first edits the top node of the plan.  The second returns a palloc'd copy. */
extern void labels_apply_to_plan(PlannedStmt *stmt, List *labels);
extern TupleDesc labels_apply_to_descriptor(TupleDesc descriptor, List *labels);

#endif /* CASEOPT_TYPMOD_LABEL_H */
