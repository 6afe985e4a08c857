/*
 * describe.c
 *		Whether this connection's results are described with typmods.
 *
 * The server analyzes a prepared statement again after almost any DDL, and
 * fails it if a typmod has changed.  So the answer is fixed by a connection's
 * first statement.  Only its own CREATE or DROP EXTENSION can change it, and
 * only while it has nothing prepared.
 */
#include "postgres.h"

#include "access/xact.h"
#include "executor/executor.h"
#include "utils/fmgroids.h"
#include "utils/tuplestore.h"

#include "extension.h"
#include "settings.h"
#include "typmod/describe.h"

static enum
{
	DECISION_OPEN,
	DECISION_PROVISIONAL, /* CREATE or DROP EXTENSION may yet be rolled back */
	DECISION_FIXED
} decision = DECISION_OPEN;

static bool requested = false;
static bool describing = false;

/* The server's table of them is private, so this asks the function behind the system view. */
static bool
has_prepared_statements(void)
{
	LOCAL_FCINFO(call, 0);
	FmgrInfo function;
	ReturnSetInfo rows = {.type = T_ReturnSetInfo,
						  .econtext = CreateStandaloneExprContext(),
						  .allowedModes = SFRM_Materialize};
	bool found;

	fmgr_info(F_PG_PREPARED_STATEMENT, &function);
	InitFunctionCallInfoData(*call, &function, 0, InvalidOid, NULL, (Node *) &rows);
	FunctionCallInvoke(call);

	found = tuplestore_tuple_count(rows.setResult) > 0;
	tuplestore_end(rows.setResult);
	FreeExprContext(rows.econtext, true);
	return found;
}

pg_attribute_hot bool
describes_typmods(void)
{
	return describing;
}

pg_attribute_hot void
describe_decide(void)
{
	bool wanted;

	if (decision == DECISION_FIXED || !IsTransactionState())
		return;

	if (decision == DECISION_OPEN)
		requested = caseopt_describe_typmod;
	wanted = requested && extension_exists();
	if (wanted != describing && !has_prepared_statements())
		describing = wanted;
	decision = IsTransactionBlock() ? DECISION_PROVISIONAL : DECISION_FIXED;
}

void
describe_reopen(void)
{
	decision = DECISION_OPEN;
}
