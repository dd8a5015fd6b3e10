# Reads takt's overview, and then each command's help after a line "@command NAME". The overview
# is the help of the command "".
#
#   commands[1..command_count], summary[c]
#   kind[c, i], for i in 1..parts[c]: "usage", "text", "example", "item" or "gap"
#   term[c, i]: an item's left column       text[c, i]: the rest

function add(new_kind, new_term, new_text) {
    last = ++parts[command]
    kind[command, last] = new_kind
    term[command, last] = new_term
    text[command, last] = new_text
}

function extend(more) {
    text[command, last] = text[command, last] (text[command, last] == "" ? "" : " ") more
}

# An option's spellings, as in "-o --output"; "" for any other part.
function flags_of(c, i,    words, count, n, flags) {
    count = kind[c, i] == "item" ? split(term[c, i], words, /,? /) : 0
    for (n = 1; n <= count && words[n] ~ /^-/; n++)
        flags = flags (n > 1 ? " " : "") words[n]
    return flags
}

# What stands for its value, as in "FILE"; "" if it takes none.
function value_of(c, i,    value) {
    value = term[c, i]
    sub(/^(-[-a-z0-9]+,? ?)+/, "", value)
    return value
}

# The words that it takes, if its help lists them in one of three ways.
function choices_of(c, i,    list, j, clauses, count) {
    if (value_of(c, i) ~ /^[a-z]+$/) { # --to html, --to pprof
        for (j = 1; j <= parts[c]; j++)
            if (flags_of(c, j) == flags_of(c, i))
                list = list " " value_of(c, j)
        return substr(list, 2)
    }
    if (text[c, i] ~ /^[a-z]+ \(the default\) [a-z ]+;/) { # a (the default) does this; b that
        count = split(text[c, i], clauses, /; /)
        for (j = 1; j <= count; j++)
            list = list " " substr(clauses[j], 1, index(clauses[j], " ") - 1)
        return substr(list, 2)
    }
    list = text[c, i] # a (the default), b or c
    gsub(/ \([^)]*\)|[:;].*/, "", list)
    if (list !~ /^[a-z]+(, [a-z]+)*,? or [a-z]+$/)
        return ""
    gsub(/,? or |, /, " ", list)
    return list
}

# How to complete its value: "none", "choices", "cpu", "folder", "file" or "free".
function completion_of(c, i,    value) {
    value = value_of(c, i)
    if (value == "")
        return "none"
    if (choices_of(c, i) != "")
        return "choices"
    if (value == "CPU")
        return "cpu"
    return value == "DIR" ? "folder" : value ~ /^(FILE|PATH|PROFILE|CC)$/ ? "file" : "free"
}

function is_first_of_option(c, i,    j) {
    for (j = 1; j < i; j++)
        if (flags_of(c, j) == flags_of(c, i))
            return 0
    return flags_of(c, i) != ""
}

/^@command / { command = $2; last = 0; next }

{ line = $0; sub(/^ +/, "", line); before = kind[command, last] }

line == "" { add("gap"); next }
/^usage: / { add("usage", "", substr(line, 8)); next }
before == "usage" && line ~ /^takt / { add("usage", "", line); next }
/^    / && (before == "usage" || before == "item") { extend(line); next }
/^  takt / || /^    / { add("example", "", line); next }
/^[^ ]/ { add("text", "", line); next }

command == "" {
    commands[++command_count] = $1
    sub(/^[^ ]+ +/, "", line)
    summary[$1] = line
    add("item", $1, line)
    next
}

match(line, /  +/) { add("item", substr(line, 1, RSTART - 1), substr(line, RSTART + RLENGTH)); next }
# A long option leaves only one space before its text.
match(line, /^-[^ ]+( --[^ ]+)?( [A-Z][^ ]*)? [a-z]/) {
    add("item", substr(line, 1, RLENGTH - 2), substr(line, RLENGTH))
    next
}
{ add("item", line, "") }
