# Writes takt.zsh.

function put(line) {
    print line > (folder "/takt.zsh")
}

# Fit to stand in single quotes, and in the brackets of one of _arguments' specifications.
function plain(line) {
    gsub(/'/, "'\"'\"'", line)
    gsub(/\[/, "(", line)
    gsub(/\]/, ")", line)
    return line
}

function put_option(c, i,    how, action, flags, count, n, value) {
    how = completion_of(c, i)
    action = how == "choices" ? "(" choices_of(c, i) ")" : actions[how]
    value = value_of(c, i)
    gsub(/:/, " ", value)
    count = split(flags_of(c, i), flags, " ")
    for (n = 1; n <= count; n++)
        put("        '*" flags[n] (how == "none" ? "" : flags[n] ~ /^--/ ? "=" : "+") \
            "[" plain(text[c, i]) "]" (how == "none" ? "" : ":" plain(value) ":" action) "' \\")
}

END {
    actions["cpu"] = "_takt_cpus"
    actions["folder"] = "_files -/"
    actions["file"] = "_files"
    actions["free"] = " "
    put("#compdef takt")
    put("# Completion for takt, written from `takt help`.")
    put("local program=$words[1]")
    put("local -a subcommands=(")
    for (number = 1; number <= command_count; number++)
        put("    '" commands[number] ":" plain(summary[commands[number]]) "'")
    put(")")
    put("_takt_cpus() {")
    put("    compadd -- ${${${(f)\"$(${~program} cpus --format csv --top all)\"}[2,-1]}%%,*} || _files")
    put("}")
    put("if ((CURRENT == 2)) || [[ $words[2] == help ]]; then")
    put("    _describe command subcommands")
    put("    return")
    put("fi")
    put("shift words")
    put("((CURRENT--))")
    put("case $words[1] in")
    for (number = 1; number <= command_count; number++) {
        c = commands[number]
        put(c ")")
        put("    _arguments -S \\")
        for (part = 1; part <= parts[c]; part++)
            if (is_first_of_option(c, part))
                put_option(c, part)
        put("        '--help[show these options]' " \
            (text[c, 1] ~ /PROGRAM/ ? "'*:::program:_normal'" : "'*:file:_files'") " ;;")
    }
    put("esac")
}
