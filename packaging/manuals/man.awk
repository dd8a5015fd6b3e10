# Writes takt.1, and a page for each command.

function escaped(line,    result, n, character) {
    for (n = 1; n <= length(line); n++) {
        character = substr(line, n, 1)
        if (character == "`")
            character = (is_code = !is_code) ? "\\fB" : "\\fR"
        result = result (character in escapes ? escapes[character] : character)
    }
    return (result ~ /^\./ ? "\\&" : "") result
}

function write_page(c, title, purpose,    file, i, is_described) {
    file = folder "/man1/" title ".1"
    is_code = 0
    printf ".TH %s 1 \"\" \"takt %s\"\n.nh\n.ad l\n", toupper(title), version > file
    printf ".SH NAME\n%s \\- %s\n.SH SYNOPSIS\n", escaped(title), escaped(purpose) > file
    for (i = 1; i <= parts[c]; i++)
        if (kind[c, i] == "usage")
            print escaped(text[c, i]) "\n.br" > file
    print ".SH DESCRIPTION" > file
    for (i = 1; i <= parts[c]; i++) {
        if (kind[c, i] == "item") {
            print ".TP\n\\fB" escaped(term[c, i]) "\\fR\n" escaped(text[c, i]) > file
        } else if (kind[c, i] == "example") {
            print ".IP\n.EX\n" escaped(text[c, i]) "\n.EE" > file
        } else if (kind[c, i] == "text") {
            if (is_described && kind[c, i - 1] != "text")
                print ".PP" > file
            print escaped(text[c, i]) > file
            is_described = 1
        }
    }
    print ".SH SEE ALSO" > file
    for (i = 1; c == "" && i <= command_count; i++)
        print ".BR takt\\-" escaped(commands[i]) " (1)," > file
    print (c == "" ? "" : ".BR takt (1),\n") "and the manual in share/doc/takt/docs." > file
    close(file)
}

END {
    escapes["\\"] = "\\e"
    escapes["-"] = "\\-"
    escapes["'"] = "\\(aq"
    write_page("", "takt", "estimate the cycles of programs and snippets")
    for (number = 1; number <= command_count; number++)
        write_page(commands[number], "takt-" commands[number], summary[commands[number]])
}
