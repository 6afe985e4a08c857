/*
 * target_list.h
 *		Moving expressions of a finished plan across a target list.
 *
 * A new entry shares its expression, and so does a copy that has one inlined.
 * A list that gets entries may be changed in place.
 */
#ifndef CASEOPT_TARGET_LIST_H
#define CASEOPT_TARGET_LIST_H

#include "nodes/primnodes.h"

/* Copies an expression, with each Var of "varno" replaced by that entry of the target list. */
extern Node *inline_target_list(Node *expr, int varno, List *target_list);

/*
 * Copies an expression, with each Var replaced by an OUTER_VAR for the equal
 * entry of the target list.  Entries that are missing are added.
 */
extern Node *refer_to_target_list(Node *expr, List **target_list);

/* A Var of "varno" for the entry that equals the expression, which is added if it is missing. */
extern Var *refer_to_entry(Expr *expr, int varno, List **target_list);

/* Adds an entry, and returns a Var of "varno" for it. */
extern Var *append_entry(Expr *expr, int varno, List **target_list);

/* A target list that passes each entry of this one on. */
extern List *pass_through(List *target_list, int varno);

/* Does a target list over "below" return all of that, in its order? */
extern bool is_pass_through(List *target_list, List *below);

/* Has it an entry that is not a Var? */
extern bool computes_anything(List *target_list);

#endif /* CASEOPT_TARGET_LIST_H */
