/* The built-in policies and the three presets over them. */
#pragma once

#include "tenantsim.h"

extern const ts_catalog BUILT_IN_CATALOG;
