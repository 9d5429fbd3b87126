#!/bin/sh
# Prints the man page of the program $1, made from its --help.
set -eu
program=$1

as_roff() {
    sed -e 's/\\/\\e/g' -e 's/-/\\-/g' -e 's/…/.../g' -e "s/'/\\\\(aq/g" -e 's/^\./\\\&./'
}

cat <<END
.TH TENANTSIM 1 "" "$("$program" --version)"
.SH NAME
tenantsim \\- simulate tenant traffic on a partitioned store under several tenancy models
.SH SYNOPSIS
.B tenantsim
.IR COMMAND " [" OPTION "...] " ARGUMENT ...
.SH DESCRIPTION
Says who would be throttled, when, why and at what cost.
.B tenantsim init
writes a starter scenario, and
.B tenantsim settings
lists all that a scenario can say.
.SH COMMANDS
END
for command in $("$program" --help | sed -n 's/^  \([a-z][a-z-]*\)  *[A-Z].*/\1/p'); do
    printf '.SS %s\n' "$command"
    # An option becomes a tagged paragraph, and other indented lines stay lines.
    "$program" "$command" --help | as_roff | sed -e '/^Usage:$/d' -e '/Options:$/d' \
        -e '/Show help options/d' -e 's/^$/.PP/' \
        -e 's/^  \(\\-[^ ]*\( \\-[^ ]*\)\{0,1\}\)  *\(.*\)/.TP\n.B \1\n\3/' \
        -e 's/^  \(.*\)/.br\n\\fB\1\\fR\n.br/'
done
cat <<'END'
.SH EXIT STATUS
0 done, 1 a check or comparison failed, 2 bad input or usage, 3 any other failure.
.SH FILES
Under the prefix that it was installed in:
.TP
.I share/doc/tenantsim
The manual.
.TP
.I share/tenantsim
Example scenarios and plug-ins, and a JSON Schema of scenarios for editors.
END
