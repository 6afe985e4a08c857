/*
 * derive.h
 *		The conditions on bare columns that follow from a relation's filters.
 */
#ifndef CASEOPT_DERIVE_H
#define CASEOPT_DERIVE_H

#include "nodes/pathnodes.h"

typedef struct Derived
{
	List *sources; /* the clauses that it stands for */
	Expr *range;   /* true wherever they, and the other clauses, all are */
	bool exact;	   /* may it replace them? */
} Derived;

typedef enum DeriveFlags
{
	DERIVE_QUIETLY = 1 << 0,	 /* record no reasons: these clauses come up again */
	DERIVE_CONSTANTS = 1 << 1,	 /* nothing that is computed at run time */
	DERIVE_NO_SETTINGS = 1 << 2, /* nothing that a change of settings would alter */
} DeriveFlags;

/* A quick test that passes over ordinary clauses such as id = 42. */
extern bool derive_is_candidate(const Expr *clause);
extern bool derive_has_candidate(List *restrictinfos);

/* Returns a list of Derived for a list of ANDed clauses. */
extern List *derive_ranges(PlannerInfo *root, Index relid, List *clauses, int flags);

#endif /* CASEOPT_DERIVE_H */
