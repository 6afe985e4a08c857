#include "postgres.h"

#include "case/lookup/rewrite.h"

void
lookup_rewrite_plan(PlannedStmt *stmt)
{
}
