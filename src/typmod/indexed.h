/*
 * indexed.h
 *		Whether an index or a partition key relies on the exact form of an expression.
 */
#ifndef CASEOPT_TYPMOD_INDEXED_H
#define CASEOPT_TYPMOD_INDEXED_H

#include "typmod/source.h"

/* Whether the expression is part of a key, which a cast to this typmod would hide. */
extern bool is_in_key(const Source *source, int32 typmod);

/* Whether the call is part of a key. */
extern bool call_is_in_key(FuncExpr *call, Scope *scope);

#endif /* CASEOPT_TYPMOD_INDEXED_H */
