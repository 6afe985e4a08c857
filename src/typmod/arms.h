/*
 * arms.h
 *		What the arms of a conditional say about its typmod.
 */
#ifndef CASEOPT_TYPMOD_ARMS_H
#define CASEOPT_TYPMOD_ARMS_H

#include "typmod/literal_fit.h"
#include "typmod/origin.h"

/* Everything that a column's value can come from. */
typedef struct Arms
{
	Oid type;
	int32 typmod;	  /* merged from the arms that have one; -1 if none has */
	bool unbounded;	  /* some arm may hold values outside of that typmod */
	bool conflicting; /* two arms have the typmods in conflict[] */
	int32 conflict[2];
	List *literals;		   /* the arms that are literals without a typmod */
	List *outermost;	   /* an Origin for each conditional that is not an arm of another */
	List *path;			   /* an Origin for each column of a subquery on the way to those */
	bool has_plain_branch; /* one of these columns leads to a table without any conditional */
} Arms;

/* The expressions of which a conditional returns one, or NIL for any other node. */
extern List *conditional_arms(Node *expr);

/* These change nothing.  False: no conditional is involved, or the type takes no typmod. */
extern bool arms_of_column(Arms *arms, Scope *scope, const TargetEntry *column);
extern bool arms_of_expression(Arms *arms, Scope *scope, Node *expr);

/* How every arm fits this typmod.  FIT_PADDED only if caseopt.pad_literals asks for it. */
extern Fit arms_fit(const Arms *arms, int32 typmod);

/* Acts on caseopt.on_typmod_conflict. */
extern void arms_report_conflict(const Arms *arms, const char *column);

#endif /* CASEOPT_TYPMOD_ARMS_H */
