/*
 * guarded.c
 *		Running code that may raise, without failing the query.
 */
#include "postgres.h"

#include "access/xact.h"
#include "utils/resowner.h"

#include "compat.h"
#include "guarded.h"

GuardedResult
guarded_call(GuardedFunction function, void *arg)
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
