/* Completion for bash, which needs nothing from the bash-completion package, and for zsh. */
#include "manuals.h"

/* How each shell completes a value, by the value's name. */
static const struct completion {
    const char *value, *bash, *zsh;
} completions[] = {
    {"CPU", "words=$(\"$1\" cpus --format csv --top all | sed '1d; s/,.*//' | sort -u)",
     "_takt_cpus"},
    {"DIR", "compopt -o dirnames +o default 2>/dev/null", "_files -/"},
    {"FILE", "", "_files"},
    {"PATH", "", "_files"},
    {"CC", "", "_files"},
    {NULL, "compopt +o default 2>/dev/null", " "},
};

static const struct completion *completion_of(const struct command_option *option)
{
    const struct completion *completion = completions;
    while (completion->value && !g_str_equal(completion->value, option->value))
        completion++;
    return completion;
}

/* As in {"-o", "--output"}. An operand has none. */
static GStrv flags_of(const struct command_option *option)
{
    GStrv flags = g_new0(char *, 3);
    size_t count = 0;
    if (option->letter)
        flags[count++] = g_strdup_printf("-%c", option->letter);
    if (option->name)
        flags[count] = g_strconcat("--", option->name, NULL);
    return flags;
}

static void put_bash_value(GString *out, const struct command_option *option)
{
    if (option->choices) {
        g_autofree char *words = g_strjoinv(" ", (char **)option->choices);
        g_string_append_printf(out, "words='%s' ;;\n", words);
    } else {
        g_string_append_printf(out, "%s ;;\n", completion_of(option)->bash);
    }
}

static void put_bash_command(GString *out, const struct command *command)
{
    g_autoptr(GPtrArray) options = shown_options(command);
    g_autoptr(GString) all = g_string_new(NULL);
    for (guint i = 0; i < options->len; i++) {
        const struct command_option *option = options->pdata[i];
        g_auto(GStrv) flags = flags_of(option);
        for (char **flag = flags; *flag; flag++) {
            g_string_append_printf(all, "%s ", *flag);
            if (!option->value)
                continue;
            g_string_append_printf(out, "    %s/%s) ", command->name, *flag);
            put_bash_value(out, option);
        }
    }
    g_string_append_printf(out, "    %s/*) [[ $current != -* ]] || words='%s--help' ;;\n",
                           command->name, all->str);
}

void write_bash(GString *out)
{
    g_autoptr(GString) names = g_string_new(NULL);
    for (const struct command *const *command = commands; *command; command++)
        g_string_append_printf(names, "%s ", (*command)->name);
    g_string_append_printf(
        out,
        "# Completion for takt, generated from its tables of options.\n"
        "_takt() {\n"
        "    local words= current=$2 previous=$3 command=${COMP_WORDS[1]}\n"
        "    COMPREPLY=()\n"
        "    [[ \" ${COMP_WORDS[*]:0:COMP_CWORD} \" != *' -- '* ]] || {\n"
        "        [[ $previous != -- ]] ||\n"
        "            mapfile -t COMPREPLY < <(compgen -c -- \"$current\" | sort -u)\n"
        "        return 0\n"
        "    }\n"
        "    [[ $previous != = ]] || previous=${COMP_WORDS[COMP_CWORD - 2]}\n"
        "    ((COMP_CWORD > 1)) || command=\n"
        "    case $command/$previous in\n"
        "    /*) words='%s--help --version' ;;\n"
        "    help/*) words='%s' ;;\n",
        names->str, names->str);
    for (const struct command *const *command = commands; *command; command++)
        put_bash_command(out, *command);
    g_string_append(out, "    esac\n"
                         "    mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$current\")\n"
                         "}\n"
                         "complete -o default -F _takt takt\n");
}

/* One specification for _arguments, in which brackets and colons are syntax. */
static void put_zsh_flag(GString *out, const struct command_option *option, const char *flag)
{
    g_autofree char *help = g_strdelimit(g_strdelimit(g_strdup(option->help), "[", '('), "]", ')');
    const char *joint = flag[1] == '-' ? "=" : "+";
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "*%s%s[%s]", flag, option->value ? joint : "", help);
    if (option->choices) {
        g_autofree char *words = g_strjoinv(" ", (char **)option->choices);
        g_string_append_printf(text, ":%s:(%s)", option->value, words);
    } else if (option->value) {
        g_autofree char *value = g_strdelimit(g_strdup(option->value), ":", ' ');
        g_string_append_printf(text, ":%s:%s", value, completion_of(option)->zsh);
    }
    g_autofree char *quoted = g_shell_quote(text->str);
    g_string_append_printf(out, "        %s \\\n", quoted);
}

static void put_zsh_command(GString *out, const struct command *command)
{
    g_string_append_printf(out, "%s)\n    _arguments -S \\\n", command->name);
    g_autoptr(GPtrArray) options = shown_options(command);
    for (guint i = 0; i < options->len; i++) {
        g_auto(GStrv) flags = flags_of(options->pdata[i]);
        for (char **flag = flags; *flag; flag++)
            put_zsh_flag(out, options->pdata[i], *flag);
    }
    bool takes_program = command->operands == OPERANDS_END_OPTIONS;
    g_string_append_printf(out, "        '--help[show these options]' '%s' ;;\n",
                           takes_program ? "*:::program:_normal" : "*:file:_files");
}

void write_zsh(GString *out)
{
    g_string_append(out, "#compdef takt\n"
                         "# Completion for takt, generated from its tables of options.\n"
                         "local program=$words[1]\n"
                         "local -a subcommands=(\n");
    for (const struct command *const *command = commands; *command; command++) {
        g_autofree char *summary = g_shell_quote((*command)->summary);
        g_string_append_printf(out, "    %s:%s\n", (*command)->name, summary);
    }
    g_string_append(
        out,
        ")\n"
        "_takt_cpus() {\n"
        "    compadd -- ${${${(f)\"$(${~program} cpus --format csv --top all)\"}[2,-1]}%%,*} ||\n"
        "        _files\n"
        "}\n"
        "if ((CURRENT == 2)) || [[ $words[2] == help ]]; then\n"
        "    _describe command subcommands\n"
        "    return\n"
        "fi\n"
        "shift words\n"
        "((CURRENT--))\n"
        "case $words[1] in\n");
    for (const struct command *const *command = commands; *command; command++)
        put_zsh_command(out, *command);
    g_string_append(out, "esac\n");
}
