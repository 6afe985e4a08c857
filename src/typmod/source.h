/*
 * source.h
 *		Following a column back to the expressions that compute it.
 */
#ifndef CASEOPT_TYPMOD_SOURCE_H
#define CASEOPT_TYPMOD_SOURCE_H

#include "nodes/parsenodes.h"

/* A query, and the queries around it, to which its Vars may refer. */
typedef struct Scope
{
	Query *query;
	struct Scope *outer;
} Scope;

typedef struct Source
{
	Node *expr;
	Scope *scope;
} Source;

extern Scope *scope_make(Query *query, Scope *outer);
extern Source *source_make(Node *expr, Scope *scope);

/* The range table entry that a Var refers to. */
extern RangeTblEntry *scope_entry(Scope *scope, const Var *var);

/*
 * These return one Source, or one for each branch of a set operation, where a
 * branch may be of another type.  NIL means that the column cannot be followed.
 */
extern List *column_sources(Scope *scope, AttrNumber column);
extern List *var_sources(Scope *scope, const Var *var, bool enter_views);

#endif /* CASEOPT_TYPMOD_SOURCE_H */
