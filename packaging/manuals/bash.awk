# Writes takt.bash. It needs nothing from the bash-completion package.

function put(line) {
    print line > (folder "/takt.bash")
}

function put_values(c, i,    pattern, how) {
    pattern = c "/" flags_of(c, i)
    gsub(/ /, " | " c "/", pattern)
    how = completion_of(c, i)
    if (how == "choices")
        put("    " pattern ") words='" choices_of(c, i) "' ;;")
    else if (how == "cpu")
        put("    " pattern ") words=$(\"$1\" cpus --format csv --top all | sed '1d; s/,.*//' | sort -u) ;;")
    else if (how == "folder")
        put("    " pattern ") compopt -o dirnames +o default 2>/dev/null ;;")
    else if (how == "free")
        put("    " pattern ") compopt +o default 2>/dev/null ;;")
    else if (how == "file")
        put("    " pattern ") ;;")
}

END {
    for (number = 1; number <= command_count; number++)
        names = names " " commands[number]
    put("# Completion for takt, written from `takt help`.")
    put("_takt() {")
    put("    local words= current=$2 previous=$3 command=${COMP_WORDS[1]}")
    put("    COMPREPLY=()")
    put("    [[ \" ${COMP_WORDS[*]:0:COMP_CWORD} \" != *' -- '* ]] || {")
    put("        [[ $previous != -- ]] || mapfile -t COMPREPLY < <(compgen -c -- \"$current\" | sort -u)")
    put("        return 0")
    put("    }")
    put("    [[ $previous != = ]] || previous=${COMP_WORDS[COMP_CWORD - 2]}")
    put("    ((COMP_CWORD > 1)) || command=")
    put("    case $command/$previous in")
    put("    /*) words='" substr(names, 2) " --help --version' ;;")
    put("    help/*) words='" substr(names, 2) "' ;;")
    for (number = 1; number <= command_count; number++) {
        c = commands[number]
        flags = ""
        for (part = 1; part <= parts[c]; part++) {
            if (is_first_of_option(c, part)) {
                put_values(c, part)
                flags = flags flags_of(c, part) " "
            }
        }
        put("    " c "/*) [[ $current != -* ]] || words='" flags "--help' ;;")
    }
    put("    esac")
    put("    mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$current\")")
    put("}")
    put("complete -o default -F _takt takt")
}
