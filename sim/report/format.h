/* Figures as people read them. Each is "-" for a value that is missing (NAN). */
#pragma once

#include "base/units.h"

typedef label (*formatter)(double value);

label format_count(double value);   /* "17,000"; "1.23B" from a billion; a mean keeps a decimal */
label format_compact(double value); /* "17K", "1.25M" */
label format_percent(double share); /* "10.4%", "0.0031%"; never 0 or 100% unless it is */
label format_money(double usd);     /* "$0.42", "$12,300", "$4.5M" */
label format_size(double gb);       /* "80 GB", "1.5 PB" */
label format_time(double seconds);  /* "2h30m" */

/* For a round value on an axis: "10%", not "10.0%". */
label format_tick_percent(double share);

/* "1 tenant", "5,000 tenants". */
label format_several(double count, const char *noun);
