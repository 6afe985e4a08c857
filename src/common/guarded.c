/*
 * guarded.c
 *		Running code that may raise, without failing the query.
 */
#include "postgres.h"

#include "access/xact.h"
#include "utils/resowner.h"

#include "common/compat.h"
#include "common/guarded.h"

static GuardedResult
call_in_subtransaction(GuardedFunction function, void *arg, bool undo)
{
	MemoryContext context = CurrentMemoryContext;
	ResourceOwner owner = CurrentResourceOwner;
	ErrorData *volatile error = NULL;

	if (IsInParallelMode() && !SUBTRANSACTIONS_IN_PARALLEL_MODE)
		return GUARDED_NOT_RUN;

	BeginInternalSubTransaction(NULL);
	MemoryContextSwitchTo(context);
	PG_TRY();
	{
		function(arg);

		/* A commit starts a new command, which parallel mode forbids.  Nothing was written. */
		if (undo || IsInParallelMode())
			RollbackAndReleaseCurrentSubTransaction();
		else
			ReleaseCurrentSubTransaction();
	}
	PG_CATCH();
	{
		MemoryContextSwitchTo(context);
		error = CopyErrorData();
		FlushErrorState();
		RollbackAndReleaseCurrentSubTransaction();
	}
	PG_END_TRY();
	MemoryContextSwitchTo(context);
	CurrentResourceOwner = owner;

	if (error == NULL)
		return GUARDED_RETURNED;

	/* These say nothing about the call: somebody wants the statement to stop. */
	if (ERRCODE_TO_CATEGORY(error->sqlerrcode) == ERRCODE_OPERATOR_INTERVENTION ||
		ERRCODE_TO_CATEGORY(error->sqlerrcode) == ERRCODE_TRANSACTION_ROLLBACK)
		ReThrowError(error);
	FreeErrorData(error);
	return GUARDED_RAISED;
}

GuardedResult
guarded_call(GuardedFunction function, void *arg)
{
	return call_in_subtransaction(function, arg, false);
}

GuardedResult
guarded_trial(GuardedFunction function, void *arg)
{
	return call_in_subtransaction(function, arg, true);
}
