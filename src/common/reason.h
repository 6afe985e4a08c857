/*
 * reason.h
 *		What became of an expression and why, as a code that has a text.
 */
#ifndef CASEOPT_REASON_H
#define CASEOPT_REASON_H

typedef enum Reason
{
	REASON_NONE = 0, /* nothing speaks against it, or nothing worth telling */
#define REASON(name, outcome, text) REASON_##name,
#include "common/reason_list.h"
#undef REASON
	NUM_REASONS
} Reason;

typedef struct Verdict
{
	Reason reason;
	Oid function;			 /* that it is about, if there is one */
	const char *particulars; /* such as the range, if the reason's text has a place for them */
} Verdict;

/* As in VERDICT(REASON_NO_RULE, .function = oid). */
#define VERDICT(...) ((Verdict){.reason = __VA_ARGS__})

/* Such as "predicate", "order" or "case". */
extern const char *reason_kind(Reason reason);
extern bool reason_is_applied(Reason reason);

/* Returns the palloc'd name of the code, in lower case. */
extern char *reason_name(Reason reason);

/* Returns a palloc'd sentence.  It may read the catalogs. */
extern char *verdict_text(const Verdict *verdict);

#endif /* CASEOPT_REASON_H */
