/*
 * guarded.h
 *		Running code that may raise, without failing the query.
 */
#ifndef CASEOPT_GUARDED_H
#define CASEOPT_GUARDED_H

typedef void (*GuardedFunction)(void *arg);

typedef enum GuardedResult
{
	GUARDED_RETURNED,
	GUARDED_RAISED,
	GUARDED_NOT_RUN /* no subtransaction can be started here */
} GuardedResult;

/*
 * Calls function(arg) in a subtransaction, in the caller's memory context.
 * A cancel or a timeout is raised again.
 */
extern GuardedResult guarded_call(GuardedFunction function, void *arg);

/* The same, but what the function wrote is undone, and what it locked is released. */
extern GuardedResult guarded_trial(GuardedFunction function, void *arg);

#endif /* CASEOPT_GUARDED_H */
